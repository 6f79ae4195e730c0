package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.keyed.KeyReport;
import dev.braidmq.engine.value.Address;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** The keys of a queue or channel that has order-by or fair-by. They are read from its messages, as a peek does. */
final class KeyRoutes {
    private final AdminContext context;
    private final ConcurrencyLimit readings;

    KeyRoutes(AdminContext context, ConcurrencyLimit readings) {
        this.context = context;
        this.readings = readings;
    }

    void addTo(Routes routes) {
        routes.addSlow(
                route("GET /queues/{vhost}/{name}/keys"),
                MANAGEMENT,
                request -> answer(request, Address.of(Address.Kind.QUEUE, request.name())));
        routes.addSlow(
                route("GET /channels/{vhost}/{topic}/{name}/keys"),
                MANAGEMENT,
                request ->
                        answer(request, new Address(Address.Kind.CHANNEL, request.name("topic"), request.name(), 0)));
    }

    private CompletableFuture<Response> answer(Request request, Address address) {
        return readings.run(() ->
                        request.inSlowSession(session -> session.backlogs().keys(address)))
                .thenApply(report -> Response.ok(describe(report)));
    }

    private ObjectNode describe(KeyReport report) {
        ObjectNode answer = Json.object().put("estimated", report.estimated());
        addAll(answer.putArray("by_order"), report.byOrder());
        addAll(answer.putArray("by_fairness"), report.byFairness());
        KeyReport.Blocked blocked = report.oldestBlocked();
        return answer.set(
                "oldest_blocked",
                blocked == null
                        ? null
                        : describe(blocked.status())
                                .put("reason", blocked.reason().name().toLowerCase(Locale.ROOT))
                                .put("holder_age_ms", ageOf(blocked.sinceMillis())));
    }

    private void addAll(ArrayNode rows, List<KeyReport.KeyStatus> keys) {
        keys.forEach(key -> rows.add(describe(key)));
    }

    private ObjectNode describe(KeyReport.KeyStatus key) {
        return Json.object()
                .put("key", key.key())
                .put("ready", key.ready())
                .put("unacknowledged", key.out())
                .put("oldest_age_ms", key.ready() == 0 ? 0 : ageOf(key.oldestMillis()));
    }

    private long ageOf(long timeMillis) {
        return Math.max(0, context.engine().nowMillis() - timeMillis);
    }
}
