package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Document;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Queues, among which AMQP counts topics as streams. */
public final class QueueRoutes {
    private final AdminContext context;
    private final Lists lists;
    private final ConcurrencyLimit readings;

    QueueRoutes(AdminContext context, Lists lists, ConcurrencyLimit readings) {
        this.context = context;
        this.lists = lists;
        this.readings = readings;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/queues", MANAGEMENT, this::list);
        routes.addSlow("GET /api/queues/{vhost}", MANAGEMENT, this::list);
        routes.addSlow("GET /api/queues/{vhost}/{name}", MANAGEMENT, this::one);
        routes.add("PUT /api/queues/{vhost}/{name}", MANAGEMENT, this::declare);
        routes.add("DELETE /api/queues/{vhost}/{name}", MANAGEMENT, QueueRoutes::delete);
        routes.addSlow(
                "DELETE /api/queues/{vhost}/{name}/contents",
                MANAGEMENT,
                request -> request.inSlowSession(session -> purge(session, request.name()))
                        .thenApply(count -> Response.done()));
        routes.addSlow(
                "POST /api/queues/{vhost}/{name}/get",
                MANAGEMENT,
                request -> readings.answer(() -> new GetMessages(context, request).run()));
    }

    /** Gives how many messages it dropped. */
    public static CompletableFuture<Long> purge(Session session, String name) {
        return session.queues()
                .prepareToPurge(name)
                .thenApply(prepared ->
                        Refusal.calling("queue.purge", () -> session.queues().purge(name)));
    }

    /** Deletes the path's queue, under the conditions in the query. */
    public static Response delete(Request request) {
        Form query = request.query();
        return request.change(session -> {
            session.queues().requireDeclared(request.name());
            session.queues().delete(request.name(), query.flag("if-unused", false), query.flag("if-empty", false));
        });
    }

    private CompletableFuture<Response> list(Request request) {
        List<String> vhosts = request.vhosts();
        Catalog catalog = context.catalog();
        return lists.answer(
                request,
                catalog.queues(vhosts).followedBy(catalog.streams(vhosts)).map(QueueRoutes::describe));
    }

    private CompletableFuture<Response> one(Request request) {
        return RosterScan.one(context, () -> context.catalog().queue(request.vhost(), request.name()))
                .thenApply(queue -> {
                    Roster<ObjectNode> consumers = context.engine()
                            .connections()
                            .consumersOf(
                                    queue.vhost(),
                                    Address.of(
                                            queue.type().equals("stream") ? Address.Kind.TOPIC : Address.Kind.QUEUE,
                                            queue.name()))
                            .map(ConnectionRoutes::describe);
                    return new Document(context)
                            .objectWith(describe(queue), "consumer_details", consumers)
                            .asJson();
                });
    }

    private Response declare(Request request) {
        String name = Form.name(request.name());
        QueueSpec spec = DefinitionJson.queue(request.body());
        return request.inSession(session -> {
            long before = context.catalog().madeCount();
            session.queues().declare(name, spec);
            return Response.stored(context.catalog().madeCount() > before).ignoring(spec.ignoredArguments());
        });
    }

    private static ObjectNode describe(QueueView queue) {
        Backlog backlog = queue.backlog();
        ObjectNode row = Stats.putMessages(
                        DefinitionJson.of(queue.vhost(), queue.name(), queue.spec()),
                        backlog.ready(),
                        backlog.unacknowledged())
                .put("exclusive", queue.spec().exclusive())
                .put("node", ManagementApi.NODE)
                .put("state", queue.paused() ? "paused" : "running")
                .put("consumers", backlog.consumers())
                .put("message_bytes", queue.bodyBytes())
                .put("oldest_age_ms", backlog.oldestAgeMillis());
        queue.spec().ignoredArguments().forEach(row.putArray("ignored_arguments")::add);
        Stats.putPolicy(row, queue.policy());
        return row.set("message_stats", Stats.of(queue.flow()));
    }
}
