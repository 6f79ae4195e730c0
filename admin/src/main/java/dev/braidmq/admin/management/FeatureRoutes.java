package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static dev.braidmq.admin.routing.AccessLevel.POLICYMAKER;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Which of RabbitMQ's optional features Braid has. What it lacks is listed as empty, and cannot be made. */
final class FeatureRoutes {
    /** The feature flags of RabbitMQ that stand for something which a client can use here. */
    private static final Map<String, String> FLAGS = Map.of(
            "implicit_default_bindings", "The default exchange reaches every queue by its name",
            "quorum_queue", "Queues of the type quorum",
            "stream_queue", "Queues of the type stream, over AMQP 0-9-1",
            "virtual_host_metadata", "Descriptions and tags of vhosts");

    private static final String NO_PARAMETERS =
            "Braid has no runtime parameters but limits and operator policies, which have routes of their own,"
                    + " and so no shovels or federation; within a vhost, use braid link";
    private static final String NO_GLOBAL_PARAMETERS = "Braid has no global parameters";

    private final Engine engine;
    private final Lists lists;

    FeatureRoutes(Engine engine, Lists lists) {
        this.engine = engine;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(
                "GET /api/feature-flags",
                MANAGEMENT,
                request -> lists.answer(
                        request,
                        FLAGS.entrySet().stream().map(FeatureRoutes::describe).toList(),
                        "name"));
        routes.add("PUT /api/feature-flags/{name}/enable", ADMINISTRATOR, request -> {
            if (!FLAGS.containsKey(request.name())) {
                throw new Failure(400, "Braid has no feature flag '" + request.name() + "'");
            }
            return Response.done();
        });
        for (String path : List.of("deprecated-features", "deprecated-features/used", "global-parameters")) {
            routes.addSlow("GET /api/" + path, MANAGEMENT, this::none);
        }
        for (String path : List.of("parameters", "parameters/{component}", "parameters/{component}/{vhost}")) {
            routes.addSlow("GET /api/" + path, MANAGEMENT, this::parameters);
        }
        routes.add("GET /api/parameters/{component}/{vhost}/{name}", POLICYMAKER, this::parameter);
        refuseChanges(routes, "parameters/{component}/{vhost}/{name}", NO_PARAMETERS);
        routes.add("GET /api/global-parameters/{name}", POLICYMAKER, request -> {
            throw new Failure(404, NO_GLOBAL_PARAMETERS);
        });
        refuseChanges(routes, "global-parameters/{name}", NO_GLOBAL_PARAMETERS);
        routes.add("PUT /api/cluster-name", ADMINISTRATOR, request -> {
            if (!request.body().text("name").equals(ManagementApi.CLUSTER)) {
                throw new Failure(400, "the cluster's name is always '" + ManagementApi.CLUSTER + "'");
            }
            return Response.done();
        });
    }

    private CompletableFuture<Response> parameters(Request request) {
        return lists.answer(request, parametersIn(request).toList(), "name");
    }

    private Response parameter(Request request) {
        return Response.ok(parametersIn(request)
                .filter(row -> row.get("name").asText().equals(request.name()))
                .findAny()
                .orElseThrow(() -> new Failure(404, "no parameter '" + request.name() + "'. " + NO_PARAMETERS)));
    }

    private Stream<ObjectNode> parametersIn(Request request) {
        return request.vhosts().stream()
                .flatMap(vhost -> TenantJson.parameters(engine, vhost).stream())
                .filter(row -> !request.names("component")
                        || row.get("component").asText().equals(request.name("component")));
    }

    private CompletableFuture<Response> none(Request request) {
        return lists.answer(request, List.of(), "name");
    }

    private static void refuseChanges(Routes routes, String path, String reason) {
        Map.of("DELETE", 404, "PUT", 400)
                .forEach((method, status) -> routes.add(method + " /api/" + path, POLICYMAKER, request -> {
                    throw new Failure(status, reason);
                }));
    }

    private static ObjectNode describe(Map.Entry<String, String> flag) {
        return Json.object()
                .put("name", flag.getKey())
                .put("desc", flag.getValue())
                .put("doc_url", "")
                .put("state", "enabled")
                .put("stability", "required")
                .put("provided_by", "braid");
    }
}
