package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.messages.MessagePage;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.backlog.OrderKey;
import dev.braidmq.engine.backlog.Peek;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Looking into a backlog and mending it. The engine works in slices, and a search or redrive answers a page at a time. */
final class BacklogRoutes {
    private static final int MAX_PAGE_MESSAGES = 1000;

    private final AdminContext context;
    private final ConcurrencyLimit readings;

    BacklogRoutes(AdminContext context, ConcurrencyLimit readings) {
        this.context = context;
        this.readings = readings;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("POST /peek/{vhost}"), MANAGEMENT, request -> readings.answer(() -> peek(request)));
        routes.addSlow(route("POST /redrive/{vhost}"), MANAGEMENT, BacklogRoutes::redrive);
        routes.addSlow(
                route("POST /replay/{vhost}"),
                MANAGEMENT,
                request -> request.inSlowSession(session -> session.backlogs()
                                .replay(
                                        addressIn(request.body()),
                                        request.body().whole("since", 0, Long.MAX_VALUE)))
                        .thenApply(count -> Rows.count("replayed", count)));
        routes.addSlow(route("POST /topics/{vhost}/{name}/spread"), MANAGEMENT, request -> {
            String group = request.body().text("group");
            int partitions = (int) request.body().whole("partitions", 1, TopicShape.MAX_PARTITIONS);
            OrderKey order = new OrderKey(
                    request.body().optionalText("order_by"), request.body().flag("unordered", false));
            return request.inSlowSession(session -> session.backlogs().spread(request.name(), group, partitions, order))
                    .thenApply(count -> Rows.count("spread", count));
        });
    }

    private CompletableFuture<Supplier<JsonNode>> peek(Request request) {
        Form form = request.body();
        Peek.Start start = new Peek.Start(
                form.optionalText("position"),
                form.flag("at_end", false),
                form.has("since") ? form.whole("since", 0, Long.MAX_VALUE) : null,
                form.whole("skip", 0, Long.MAX_VALUE, 0));
        MessagePage shown = new MessagePage(context, form.whole("limit", 1, MAX_PAGE_MESSAGES, 20), (int)
                form.whole("max_body", 0, MessagePage.MAX_BODY_BYTES, 64 << 10));
        Peek.Viewer viewer = (delivery, id, held, note) -> {
            show(shown, delivery, id)
                    .put("held", held)
                    .set("undeliverable", note == null ? null : UndeliverableRoutes.describe(note));
            return shown.hasRoom();
        };
        Peek.DelayedViewer delayedViewer = (delivery, id, dueMillis) -> {
            show(shown, delivery, id).put("due_ms", dueMillis);
            return shown.hasRoom();
        };
        return request.inSlowSession(session -> form.flag("delayed", false)
                        ? session.backlogs().peekDelayed(addressIn(form), start, selectionIn(form), delayedViewer)
                        : session.backlogs().peek(addressIn(form), start, selectionIn(form), viewer))
                .thenCompose(page -> shown.loaded()
                        .thenApply(loaded -> () -> progress(page.next(), page.atEnd(), page.looked())
                                .set("messages", shown.toJson(false))));
    }

    private static ObjectNode show(MessagePage page, Delivery delivery, String id) {
        Delivery.Position position = delivery.position();
        return page.add(delivery)
                .put("id", id)
                .put("held", false)
                .put("time_ms", delivery.timeMillis() == 0 ? null : Long.valueOf(delivery.timeMillis()))
                .putNull("due_ms")
                .put("partition", position == null ? null : Integer.valueOf(position.partition()))
                .put("offset", position == null ? null : Long.valueOf(position.offset()))
                .putNull("undeliverable");
    }

    private static CompletableFuture<Response> redrive(Request request) {
        Form form = request.body();
        long limit = form.whole("limit", 1, Long.MAX_VALUE, Long.MAX_VALUE);
        return request.inSlowSession(session -> session.backlogs()
                        .redrive(
                                addressIn(form),
                                selectionIn(form),
                                form.optionalText("to"),
                                limit,
                                form.optionalText("position")))
                .thenApply(page -> {
                    ObjectNode outcome =
                            progress(page.next(), page.atEnd(), page.looked()).put("moved", page.moved());
                    page.skipped().forEach(outcome.putObject("skipped")::put);
                    return Response.ok(outcome);
                });
    }

    private static ObjectNode progress(String next, boolean atEnd, long looked) {
        return Json.object().put("next", next).put("at_end", atEnd).put("looked", looked);
    }

    private static Address addressIn(Form form) {
        return Address.parse(form.text("address"));
    }

    private static Selection selectionIn(Form form) {
        Map<String, String> headers = new LinkedHashMap<>();
        form.table("headers")
                .forEach((name, value) -> headers.put(name, value instanceof Value.Nothing ? "" : value.show()));
        return new Selection(
                form.optionalText("text"), form.optionalText("key"), headers, Set.copyOf(form.words("ids")));
    }
}
