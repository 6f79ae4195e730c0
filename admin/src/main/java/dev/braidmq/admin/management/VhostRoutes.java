package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.Totals;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Vhosts, and their protection from deletion. */
final class VhostRoutes {
    private final AdminContext context;
    private final LocalNode node;
    private final Lists lists;
    private final Engine engine;

    VhostRoutes(AdminContext context, LocalNode node, Lists lists) {
        this.context = context;
        this.node = node;
        this.lists = lists;
        this.engine = context.engine();
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/vhosts", MANAGEMENT, this::list);
        routes.addSlow(
                "GET /api/vhosts/{vhost}",
                MANAGEMENT,
                request -> describe(request.vhost()).thenApply(Response::ok));
        routes.add("PUT /api/vhosts/{vhost}", ADMINISTRATOR, this::replace);
        routes.add(
                "PUT " + Routes.OWN + "/vhosts/{vhost}",
                ADMINISTRATOR,
                request -> put(request, TenantJson.vhostUpdateOfRequest(request.body())));
        routes.addSlow("DELETE /api/vhosts/{vhost}", ADMINISTRATOR, this::delete);
        routes.add("POST /api/vhosts/{vhost}/deletion/protection", ADMINISTRATOR, request -> protect(request, true));
        routes.add("DELETE /api/vhosts/{vhost}/deletion/protection", ADMINISTRATOR, request -> protect(request, false));
        // A vhost that exists is running, so there is never one to start.
        routes.add("POST /api/vhosts/{vhost}/start/{node}", ADMINISTRATOR, request -> {
            request.vhost();
            return Response.done();
        });
    }

    private CompletableFuture<Response> list(Request request) {
        List<ObjectNode> rows = new ArrayList<>();
        CompletableFuture<?> described = CompletableFuture.allOf();
        for (String name : request.vhosts()) {
            described = described
                    .thenCompose(before -> context.nextTurn())
                    .thenCompose(turn -> describe(name))
                    .thenAccept(rows::add);
        }
        return described.thenCompose(all -> lists.answer(request, rows, "name"));
    }

    private CompletableFuture<ObjectNode> describe(String name) {
        if (!engine.vhosts().names().contains(name)) {
            return completedFuture(Json.object().put("name", name));
        }
        ObjectNode row = TenantJson.of(name, engine.vhosts().settings(name))
                .put(TenantJson.TRACING, engine.firehose().traces(name))
                .put("connections", engine.quotas().usedInVhost(name, Limit.MAX_CONNECTIONS));
        row.putObject("cluster_state").put(node.name(), "running");
        return Totals.of(context, List.of(name))
                .thenApply(totals -> Stats.putMessages(row, totals)
                        .put("queues", totals.queues.count + totals.streams.count)
                        .set(
                                "message_stats",
                                Stats.of(Stats.sum(context.catalog().flows(List.of(name))))));
    }

    /** RabbitMQ's route resets what is not named, and leaves limits and protection to their own. */
    private Response replace(Request request) {
        VhostSettings.Update asked = TenantJson.vhostUpdateOfRequest(request.body());
        VhostSettings fresh = asked.appliedTo(VhostSettings.NONE);
        Response response = put(
                request,
                new VhostSettings.Update(fresh.description(), fresh.tags(), fresh.defaultQueueType(), null, null));
        return response.ignoring(TenantJson.unmet(asked, engine.vhosts().settings(request.name("vhost"))));
    }

    /** As in RabbitMQ, whoever makes a vhost may use it, unless their rights come from a token. */
    private Response put(Request request, VhostSettings.Update update) {
        boolean setsTracing = request.body().has(TenantJson.TRACING);
        boolean traces = request.body().flag(TenantJson.TRACING, false);
        boolean isNew = engine.vhosts().set(request.name("vhost"), update, request.actor());
        if (setsTracing) {
            engine.firehose().setTracing(request.name("vhost"), traces, request.actor());
        }
        if (isNew && request.principal().token() == null) {
            engine.users().grant(request.name("vhost"), request.user(), Permission.ALL, request.actor());
        }
        return Response.stored(isNew);
    }

    private CompletableFuture<Response> delete(Request request) {
        try {
            engine.vhosts().delete(request.name("vhost"), request.actor());
            return engine.vhosts().whenGone(request.name("vhost")).thenApply(gone -> Response.done());
        } catch (Refusal refusal) {
            if (refusal.kind() != Refusal.Kind.LOCKED) {
                throw refusal;
            }
            return completedFuture(Response.error(412, refusal.text()));
        }
    }

    private Response protect(Request request, boolean isProtected) {
        engine.vhosts().set(request.vhost(), VhostSettings.Update.ofProtection(isProtected), request.actor());
        return Response.done();
    }
}
