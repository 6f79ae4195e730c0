package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static dev.braidmq.admin.routing.AccessLevel.MONITORING;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Memory;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.session.Connections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The broker as a whole, as a cluster of one node. */
final class OverviewRoutes {
    /** What Braid has none of. Tools list these, and would fail on a 404. */
    private static final List<String> ABSENT =
            List.of("parameters", "global-parameters", "operator-policies", "vhost-limits", "topic-permissions");

    private final AdminContext context;

    OverviewRoutes(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/overview", MANAGEMENT, this::overview);
        routes.add(
                "GET /api/whoami",
                MANAGEMENT,
                request ->
                        Response.ok(DefinitionJson.of(context.engine().users().get(request.user()))
                                .retain("name", "tags")));
        routes.add("GET /api/cluster-name", MANAGEMENT, request -> Response.ok(Map.of("name", ManagementApi.CLUSTER)));
        routes.addSlow("GET /api/nodes", MONITORING, request -> node().thenApply(node -> Response.ok(List.of(node))));
        routes.addSlow("GET /api/nodes/{name}", MONITORING, request -> {
            if (!request.name().equals(ManagementApi.NODE)) {
                throw new Failure(404, "the only node is " + ManagementApi.NODE);
            }
            return node().thenApply(Response::ok);
        });
        routes.add("GET /api/health/checks/alarms", MANAGEMENT, request -> alarms());
        routes.add("GET /api/health/checks/local-alarms", MANAGEMENT, request -> alarms());
        ABSENT.forEach(kind -> routes.add("GET /api/" + kind, MANAGEMENT, request -> Response.ok(List.of())));
    }

    private CompletableFuture<Response> overview(Request request) {
        List<String> vhosts = request.vhosts();
        return Totals.of(context, vhosts).thenApply(totals -> {
            ObjectNode overview = Json.object()
                    .put("product_name", "Braid")
                    .put("product_version", AdminContext.version())
                    .put("rabbitmq_version", ManagementApi.VERSION)
                    .put("management_version", ManagementApi.VERSION)
                    .put("cluster_name", ManagementApi.CLUSTER)
                    .put("node", ManagementApi.NODE)
                    .put("rates_mode", "basic");
            overview.set("message_stats", Stats.of(Stats.sum(context.catalog().flows(vhosts))));
            Stats.putMessages(overview.putObject("queue_totals"), totals);
            Connections connections = context.engine().connections();
            overview.putObject("object_totals")
                    .put(
                            "connections",
                            connections.list(request.visibleConnections()).size())
                    .put(
                            "channels",
                            connections.channels(request.visibleConnections()).size())
                    .put("consumers", totals.queues.consumers + totals.streams.consumers + totals.groups.consumers)
                    .put("exchanges", context.catalog().exchanges(vhosts).size())
                    .put("queues", totals.queues.count + totals.streams.count);
            ArrayNode types = overview.putArray("exchange_types");
            for (ExchangeType type : ExchangeType.values()) {
                types.addObject().put("name", type.label()).put("enabled", true);
            }
            ArrayNode listeners = overview.putArray("listeners");
            context.listeners()
                    .get()
                    .forEach((name, address) -> listeners
                            .addObject()
                            .put("node", ManagementApi.NODE)
                            .put("protocol", name.equals("amqps") ? "amqp/ssl" : name)
                            .put("ip_address", address.getAddress().getHostAddress())
                            .put("port", address.getPort()));
            return Response.ok(overview);
        });
    }

    private CompletableFuture<ObjectNode> node() {
        return context.catalog()
                .disk()
                .thenCombine(
                        context.offEngine(Memory::measure),
                        (disk, memory) -> Json.object()
                                .put("name", ManagementApi.NODE)
                                .put("type", "disc")
                                .put("running", true)
                                .put("uptime", context.uptimeMillis())
                                .put(
                                        "os_pid",
                                        Long.toString(ProcessHandle.current().pid()))
                                .put("processors", Runtime.getRuntime().availableProcessors())
                                .put("mem_used", memory.usedBytes())
                                .put("mem_limit", memory.heapMaxBytes())
                                .put("mem_alarm", false)
                                .put("disk_free", disk.freeBytes())
                                .put("disk_free_limit", disk.neededBytes())
                                .put("disk_free_alarm", disk.low())
                                .put("io_sync_count", disk.syncCount())
                                .set("partitions", JsonNodeFactory.instance.arrayNode()));
    }

    private Response alarms() {
        List<String> problems = context.engine().problems();
        Map<String, String> body = problems.isEmpty()
                ? Map.of("status", "ok")
                : Map.of("status", "failed", "reason", String.join("; ", problems));
        return Response.json(problems.isEmpty() ? 200 : 503, body).atOnce();
    }
}
