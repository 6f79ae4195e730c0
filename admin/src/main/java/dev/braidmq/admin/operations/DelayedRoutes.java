package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.DelayedView;
import java.util.concurrent.CompletableFuture;

/** How many delayed messages and retries wait, with a row for each address. Peeking and purging take that address. */
final class DelayedRoutes {
    private final AdminContext context;
    private final Lists lists;

    DelayedRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /delayed"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /delayed/{vhost}"), MANAGEMENT, this::list);
    }

    private CompletableFuture<Response> list(Request request) {
        return lists.answer(request, context.catalog().delayed(request.vhosts()).map(DelayedRoutes::describe));
    }

    private static ObjectNode describe(DelayedView waiting) {
        return Rows.named(waiting.vhost(), waiting.address().toString())
                .put("messages", waiting.count())
                .put("bytes", waiting.bodyBytes());
    }
}
