package dev.braidmq.admin;

import dev.braidmq.admin.routing.AccessLevel;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongBiFunction;

/** Each limit that a vhost or a user has, beside how much of it is in use. */
final class LimitMetrics {
    private LimitMetrics() {}

    /** Users' names are only for a scraper who may see every connection. */
    static void addTo(Exposition out, Engine engine, Request request) {
        Map<String, Limits> ofVhosts = new TreeMap<>();
        request.vhosts()
                .forEach(vhost ->
                        ofVhosts.put(vhost, engine.vhosts().settings(vhost).limits()));
        add(out, "vhost", ofVhosts, engine.quotas()::usedInVhost);
        add(
                out,
                "user",
                request.has(AccessLevel.MONITORING) ? engine.users().allLimits() : Map.of(),
                engine.quotas()::usedByUser);
    }

    private static void add(
            Exposition out, String holder, Map<String, Limits> all, ToLongBiFunction<String, Limit> used) {
        out.metric("braid_" + holder + "_limit", "The limits that " + holder + "s have been given.");
        addSamples(
                out,
                holder,
                all,
                (name, limit) -> all.getOrDefault(name, Limits.NONE).of(limit));
        out.metric("braid_" + holder + "_limit_used", "How much of each is in use.");
        addSamples(out, holder, all, used);
    }

    private static void addSamples(
            Exposition out, String holder, Map<String, Limits> all, ToLongBiFunction<String, Limit> value) {
        all.forEach((name, limits) -> limits.values().keySet().stream()
                .filter(limit -> limits.of(limit) != Long.MAX_VALUE)
                .forEach(limit -> out.sample(value.applyAsLong(name, limit), holder, name, "limit", limit.label())));
    }
}
