package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.messages.PublishRequest;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.ExchangeView;
import dev.braidmq.engine.routing.ExchangeSpec;
import java.util.concurrent.CompletableFuture;

/** Exchanges, and publishing to them. */
final class ExchangeRoutes {
    private final AdminContext context;
    private final Lists lists;

    ExchangeRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /api/exchanges", MANAGEMENT, this::list);
        routes.addSlow("GET /api/exchanges/{vhost}", MANAGEMENT, this::list);
        routes.add("GET /api/exchanges/{vhost}/{name}", MANAGEMENT, request -> Response.ok(describe(find(request))));
        routes.add("PUT /api/exchanges/{vhost}/{name}", MANAGEMENT, this::declare);
        routes.add(
                "DELETE /api/exchanges/{vhost}/{name}",
                MANAGEMENT,
                request -> request.change(session -> session.exchanges()
                        .delete(find(request).name(), request.query().flag("if-unused", false))));
        routes.addLarge("POST /api/exchanges/{vhost}/{name}/publish", MANAGEMENT, this::publish);
    }

    private CompletableFuture<Response> list(Request request) {
        return lists.answer(
                request, context.catalog().exchanges(request.vhosts()).map(ExchangeRoutes::describe));
    }

    private ExchangeView find(Request request) {
        return context.catalog().exchange(request.vhost(), request.exchange("name"));
    }

    private Response declare(Request request) {
        String name = Form.name(request.name());
        ExchangeSpec spec = DefinitionJson.exchange(request.body());
        return request.inSession(session -> {
            long before = context.catalog().madeCount();
            session.exchanges().declare(name, spec);
            return Response.stored(context.catalog().madeCount() > before);
        });
    }

    private CompletableFuture<Response> publish(Request request) {
        return PublishRequest.answer(
                context,
                request,
                (same, session, message) -> message.publish(
                        context, session, request.exchange("name"), DefinitionJson.routingKey(message.form())));
    }

    private static ObjectNode describe(ExchangeView exchange) {
        ObjectNode row = DefinitionJson.of(exchange)
                .put("bindings", exchange.bindings())
                .put("messages_delayed", exchange.delayed());
        Stats.putPolicy(row, exchange.policy(), null);
        ObjectNode stats = row.putObject("message_stats");
        Stats.put(stats, "publish_in", exchange.flow().published());
        Stats.put(stats, "publish_out", exchange.flow().delivered());
        return row;
    }
}
