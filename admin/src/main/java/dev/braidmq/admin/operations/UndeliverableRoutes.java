package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.UndeliverableView;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import java.util.concurrent.CompletableFuture;

/** What the undeliverable stores hold, with a row for each reason. Peeking and redriving take them as an address. */
final class UndeliverableRoutes {
    private final AdminContext context;
    private final Lists lists;

    UndeliverableRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /undeliverables"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /undeliverables/{vhost}"), MANAGEMENT, this::list);
        routes.add(
                route("GET /undeliverables/{vhost}/{name}"),
                MANAGEMENT,
                request -> Response.ok(describe(context.catalog().undeliverable(request.vhost(), request.name()))));
        routes.add(
                route("POST /undeliverables/{vhost}/{name}/purge"),
                MANAGEMENT,
                request -> request.inSession(
                        session -> Rows.count("purged", session.backlogs().purgeUndeliverable(request.name()))));
    }

    static ObjectNode describe(UndeliverableView kept) {
        return Rows.named(kept.vhost(), kept.name())
                .put("explanation", kept.explanation())
                .put("messages", kept.count())
                .put("bytes", kept.sizeBytes())
                .put("oldest_age_ms", kept.oldestAgeMillis())
                .put("expires_in_ms", kept.expiresInMillis());
    }

    static ObjectNode describe(UndeliverableNote note) {
        return Json.object()
                .put("reason", note.reason().label())
                .put("explanation", note.reason().explanation())
                .put("source", note.source().toString())
                .put("target", note.target().toString());
    }

    private CompletableFuture<Response> list(Request request) {
        return lists.answer(
                request, context.catalog().undeliverables(request.vhosts()).map(UndeliverableRoutes::describe));
    }
}
