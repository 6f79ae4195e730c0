package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.value.Limits;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The broker as a whole. */
final class OverviewRoutes {
    private final AdminContext context;
    private final LocalNode node;

    OverviewRoutes(AdminContext context, LocalNode node) {
        this.context = context;
        this.node = node;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/overview", MANAGEMENT, this::overview);
        routes.add(
                "GET /api/whoami",
                MANAGEMENT,
                request -> Response.ok(DefinitionJson.of(
                                new User(
                                        request.user(),
                                        null,
                                        context.engine().logins().tagsOf(request.principal())),
                                Limits.NONE)
                        .retain("name", "tags")));
        routes.add("GET /api/cluster-name", MANAGEMENT, request -> Response.ok(Map.of("name", ManagementApi.CLUSTER)));
    }

    private CompletableFuture<Response> overview(Request request) {
        List<String> vhosts = request.vhosts();
        String nodeName = node.name();
        return Totals.of(context, vhosts).thenApply(totals -> {
            ObjectNode overview = Json.object()
                    .put("product_name", "Braid")
                    .put("product_version", AdminContext.version())
                    .put("rabbitmq_version", ManagementApi.VERSION)
                    .put("management_version", ManagementApi.VERSION)
                    .put("cluster_name", ManagementApi.CLUSTER)
                    .put("node", nodeName)
                    .put("disable_stats", false)
                    .put("is_op_policy_updating_enabled", true)
                    .put("default_queue_type", "classic")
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
            node.protocols()
                    .forEach((name, address) -> listeners
                            .addObject()
                            .put("node", nodeName)
                            .put("protocol", name)
                            .put("ip_address", address.getAddress().getHostAddress())
                            .put("port", address.getPort()));
            return Response.ok(overview);
        });
    }
}
