package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.stats.Flow;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts and rates in RabbitMQ's shapes. */
final class Stats {
    private Stats() {}

    static ObjectNode of(Flow flow) {
        ObjectNode stats = Json.object();
        put(stats, "publish", flow.published());
        put(stats, "deliver_get", flow.delivered());
        put(stats, "redeliver", flow.redelivered());
        put(stats, "ack", flow.acknowledged());
        return stats;
    }

    static void put(ObjectNode stats, String name, Flow.Count count) {
        stats.put(name, count.total()).putObject(name + "_details").put("rate", count.perSecond());
    }

    static ObjectNode putMessages(ObjectNode row, long ready, long unacknowledged, long deferred) {
        return row.put("messages", ready + unacknowledged + deferred)
                .put("messages_ready", ready)
                .put("messages_unacknowledged", unacknowledged);
    }

    /** RabbitMQ counts what streams retain among the messages of its queues. */
    static ObjectNode putMessages(ObjectNode row, Totals totals) {
        return putMessages(
                row, totals.queues.ready + totals.streams.ready, totals.queues.unacknowledged, totals.queues.deferred);
    }

    static Flow sum(Map<String, Flow> flows) {
        return flows.values().stream().reduce(Flow.NONE, Flow::plus);
    }

    /** A field keeps one type, so where there is no policy it is left out. */
    static void putPolicy(ObjectNode row, @Nullable Policy policy, @Nullable Policy operator) {
        if (operator != null) {
            row.put("operator_policy", operator.name());
        }
        if (policy != null) {
            row.put("policy", policy.name());
        }
        row.set("effective_policy_definition", Json.fromTable(Policy.merge(policy, operator)));
    }
}
