package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.QueueView;
import java.util.concurrent.CompletableFuture;

/** Queues, without the topics that RabbitMQ's routes list among them. Those routes declare them. */
final class QueueRoutes {
    private final AdminContext context;
    private final Lists lists;

    QueueRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /queues"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /queues/{vhost}"), MANAGEMENT, this::list);
        routes.addSlow(
                route("GET /queues/{vhost}/{name}"),
                MANAGEMENT,
                request -> RosterScan.one(context, () -> find(context, request))
                        .thenApply(queue -> Response.ok(describe(queue))));
        routes.add(route("DELETE /queues/{vhost}/{name}"), MANAGEMENT, request -> {
            find(context, request);
            return dev.braidmq.admin.management.QueueRoutes.delete(request);
        });
        routes.addSlow(route("POST /queues/{vhost}/{name}/purge"), MANAGEMENT, this::purge);
        routes.add(route("POST /queues/{vhost}/{name}/pause"), MANAGEMENT, request -> setPaused(request, true));
        routes.add(route("POST /queues/{vhost}/{name}/resume"), MANAGEMENT, request -> setPaused(request, false));
    }

    /** Returns the path's queue, and refuses a topic. */
    static QueueView find(AdminContext context, Request request) {
        QueueView queue = context.catalog().queue(request.vhost(), request.name());
        if (queue.type().equals("stream")) {
            throw new Failure(
                    404, "no queue '" + queue.name() + "' in vhost '" + queue.vhost() + "', but a topic has that name");
        }
        return queue;
    }

    private CompletableFuture<Response> list(Request request) {
        return lists.answer(request, context.catalog().queues(request.vhosts()).map(QueueRoutes::describe));
    }

    private CompletableFuture<Response> purge(Request request) {
        return request.inSlowSession(session -> dev.braidmq.admin.management.QueueRoutes.purge(
                        session, find(context, request).name()))
                .thenApply(count -> Rows.count("purged", count));
    }

    private Response setPaused(Request request, boolean paused) {
        return request.change(
                session -> session.queues().setPaused(find(context, request).name(), paused));
    }

    private static ObjectNode describe(QueueView queue) {
        ObjectNode row = Rows.named(queue.vhost(), queue.name())
                .put("type", queue.type())
                .put("durable", queue.spec().durable())
                .put("exclusive", queue.spec().exclusive())
                .put("auto_delete", queue.spec().autoDelete())
                .put("paused", queue.paused())
                .put("bytes", queue.bodyBytes())
                .put("duplicates", queue.duplicates())
                .put("dead_letter_exchange", queue.deadLetterExchange());
        Rows.put(row, queue.rules());
        queue.spec().ignoredArguments(queue.rules()).forEach(row.putArray("ignored_arguments")::add);
        return Rows.putSettings(
                Rows.put(Rows.put(row, queue.backlog()), queue.flow()),
                queue.spec().arguments(),
                queue.policy(),
                queue.operatorPolicy());
    }
}
