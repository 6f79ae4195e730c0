package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static dev.braidmq.admin.routing.AccessLevel.MONITORING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.node.HealthChecks;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.node.ProcessFigures;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The nodes, each with its own figures, and the health checks. */
final class NodeRoutes {
    private final AdminContext context;
    private final Lists lists;
    private final LocalNode local;
    private final HealthChecks checks;

    NodeRoutes(AdminContext context, Lists lists, LocalNode local) {
        this.context = context;
        this.lists = lists;
        this.local = local;
        this.checks = new HealthChecks(local);
    }

    void addTo(Routes routes) {
        routes.addSlow(
                "GET /api/nodes",
                MONITORING,
                request -> all(Stream.concat(Stream.of(own()), others().stream().map(this::describe)))
                        .thenCompose(rows -> lists.answer(request, rows, "name")));
        routes.addSlow(
                "GET /api/nodes/{name}", MONITORING, request -> named(request).thenApply(Response::ok));
        // RabbitMQ's own answer for a node that has no breakdown by Erlang's kinds of memory.
        routes.addSlow(
                "GET /api/nodes/{name}/memory",
                MONITORING,
                request -> named(request).thenApply(found -> Response.ok(Map.of("memory", "not_available"))));
        routes.add("POST /api/rebalance/queues", ADMINISTRATOR, request -> {
            if (!others().isEmpty()) {
                throw new Failure(400, "one node leads every queue; move the lead with braid cluster transfer-leader");
            }
            return Response.done();
        });
        addHealthChecks(routes);
    }

    private void addHealthChecks(Routes routes) {
        String check = "GET " + HealthChecks.PREFIX;
        for (String path : HealthChecks.PATHS) {
            routes.add(
                    check + path,
                    MANAGEMENT,
                    request -> checks.answer(request.call().uri()));
        }
        routes.addSlow(
                check + "alarms",
                MANAGEMENT,
                request -> all(others().stream().map(this::describe)).thenApply(checks::alarms));
        // The node that answers these leads every queue. Without one, the request gets 503 before it comes here.
        for (String scope : List.of("all-vhosts", "vhost/{vhost}")) {
            for (String filter : List.of("", "/pattern/{pattern}")) {
                routes.add(check + "quorum-queues-without-elected-leaders/" + scope + filter, MANAGEMENT, this::serves);
            }
        }
        routes.add("GET /api/healthchecks/node", MONITORING, this::serves);
        routes.add(
                "GET /api/aliveness-test/{vhost}",
                MANAGEMENT,
                request -> request.inSession(session -> Response.ok(Map.of("status", "ok"))));
    }

    /** The answer waits for a commit, which in a cluster proves that this node still leads. */
    private Response serves(Request request) {
        if (request.names("vhost")) {
            request.vhost();
        }
        return Response.ok(Map.of("status", "ok"));
    }

    /** Some tools take only the host, and put RabbitMQ's usual name before it. */
    private CompletableFuture<ObjectNode> named(Request request) {
        String name = request.name().replaceFirst("^rabbit@", LocalNode.nameOf(""));
        if (name.equals(local.name())) {
            return own();
        }
        return describe(others().stream()
                .filter(member -> LocalNode.nameOf(member.name()).equals(name))
                .findAny()
                .orElseThrow(() -> new Failure(404, "no node '" + request.name() + "'; this one is " + local.name())));
    }

    private List<ClusterControl.Member> others() {
        ClusterControl cluster = local.cluster();
        if (cluster == null) {
            return List.of();
        }
        ClusterControl.View view = cluster.view();
        return view.members().stream()
                .filter(member -> !member.name().equals(view.node()))
                .toList();
    }

    private CompletableFuture<ObjectNode> own() {
        ObjectNode row = row(local.name(), true);
        return local.figures()
                .thenCombine(
                        context.offEngine(ProcessFigures::measure),
                        (figures, process) -> row.<ObjectNode>setAll(figures).setAll(process));
    }

    /** A node that answers the leader's usual question and not this one is running, and has no figures. */
    private CompletableFuture<ObjectNode> describe(ClusterControl.Member member) {
        ClusterControl cluster = local.cluster();
        boolean answers = member.release() != null;
        ObjectNode row = row(LocalNode.nameOf(member.name()), answers);
        if (cluster == null || !answers) {
            return completedFuture(row);
        }
        return cluster.figuresOf(member.name())
                .thenApply(json -> (ObjectNode) Json.read(json, Json.MAX_TOKENS).fields())
                .thenApply(figures -> figures.remove(List.of(LocalNode.DAMAGE_COUNT)))
                .handleAsync((figures, failure) -> failure == null ? row.setAll(figures) : row, context.loop());
    }

    private static ObjectNode row(String name, boolean running) {
        return Json.object().put("name", name).put("type", "disc").put("running", running);
    }

    private static CompletableFuture<List<ObjectNode>> all(Stream<CompletableFuture<ObjectNode>> rows) {
        List<CompletableFuture<ObjectNode>> asked = rows.toList();
        return CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> asked.stream().map(CompletableFuture::join).toList());
    }
}
