package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.TopicView;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Topics, whichever protocol made them. */
final class TopicRoutes {
    private static final String ONE = " /topics/{vhost}/{name}";

    private final AdminContext context;
    private final Lists lists;

    TopicRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /topics"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /topics/{vhost}"), MANAGEMENT, this::list);
        routes.addSlow(
                route("GET" + ONE),
                MANAGEMENT,
                request -> RosterScan.one(context, () -> context.catalog().topic(request.vhost(), request.name()))
                        .thenApply(TopicRoutes::detail));
        routes.add(route("PUT" + ONE), MANAGEMENT, this::create);
        routes.add(
                route("DELETE" + ONE),
                MANAGEMENT,
                request -> request.change(session -> session.topics().delete(request.name())));
        routes.add(
                route("POST" + ONE + "/purge"),
                MANAGEMENT,
                request -> request.inSession(
                        session -> Rows.count("purged", session.topics().purge(request.name()))));
        routes.add(
                route("POST" + ONE + "/pause"),
                MANAGEMENT,
                request -> request.change(session -> session.topics().setPaused(request.name(), true)));
        routes.add(
                route("POST" + ONE + "/resume"),
                MANAGEMENT,
                request -> request.change(session -> session.topics().setPaused(request.name(), false)));
    }

    private CompletableFuture<Response> list(Request request) {
        return lists.answer(request, context.catalog().topics(request.vhosts()).map(TopicRoutes::describe));
    }

    private Response create(Request request) {
        Form form = request.body();
        Map<String, Value> arguments = new LinkedHashMap<>(Map.of("x-queue-type", new Value.Chars("stream")));
        if (form.has("partitions")) {
            arguments.put("x-partitions", new Value.Whole(form.whole("partitions", 1, 1024, 1)));
        }
        if (form.has("max_age_ms")) {
            arguments.put(
                    "x-max-age", new Value.Chars(form.whole("max_age_ms", 1000, Durations.MAX_MILLIS, 0) / 1000 + "s"));
        }
        if (form.has("max_bytes")) {
            arguments.put("x-max-length-bytes", new Value.Whole(form.whole("max_bytes", 0, Long.MAX_VALUE, 0)));
        }
        String name = Form.name(request.name());
        Map<String, Value> rules = form.table("arguments");
        QueueSpec.validateRules(rules, QueueType.STREAM, "topic '" + name + "'");
        arguments.putAll(rules);
        QueueSpec spec = new QueueSpec(true, false, false, arguments);
        return Response.stored(request.inSession(session -> session.topics().declare(name, spec)))
                .ignoring(spec.ignoredArguments());
    }

    private static Response detail(TopicView topic) {
        ObjectNode row = describe(topic);
        ArrayNode partitions = row.putArray("partition_details");
        for (TopicView.Partition partition : topic.partitions()) {
            int number = partitions.size();
            partitions
                    .addObject()
                    .put("partition", number)
                    .put("first_offset", partition.firstOffset())
                    .put("end_offset", partition.endOffset())
                    .put("messages", partition.messages())
                    .put("bytes", partition.bodyBytes());
        }
        return Response.ok(row);
    }

    private static ObjectNode describe(TopicView topic) {
        ObjectNode row = Rows.named(topic.vhost(), topic.name())
                .put("partitions", topic.partitions().size())
                .put("paused", topic.paused())
                .put("messages", topic.messages())
                .put("bytes", topic.bodyBytes())
                .put("delayed", topic.delayed())
                .put("oldest_age_ms", topic.oldestAgeMillis())
                .put("retention_ms", topic.retentionMillis())
                .put("duplicates", topic.duplicates())
                .put("readers", topic.readers())
                .put("groups", topic.groups())
                .put("max_lag", topic.maxLag());
        Rows.put(row, topic.rules());
        return Rows.putSettings(Rows.put(row, topic.flow()), topic.arguments(), topic.policy(), topic.operatorPolicy());
    }
}
