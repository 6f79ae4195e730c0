package dev.braidmq.admin.console;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static dev.braidmq.admin.routing.AccessLevel.MONITORING;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The last hour's figures. A client that has most of them asks with {@code since} for the rest. */
final class HistoryRoutes {
    private static final String HISTORY = "GET " + Routes.OWN + "/history";

    private final Sampler sampler;

    HistoryRoutes(Sampler sampler) {
        this.sampler = sampler;
    }

    void addTo(Routes routes) {
        routes.addSlow(HISTORY, MANAGEMENT, this::ofVhosts);
        routes.addSlow(HISTORY + "/{vhost}", MANAGEMENT, this::ofVhosts);
        routes.addSlow(HISTORY + "/{vhost}/{kind}", MANAGEMENT, this::ofThing);
    }

    private CompletableFuture<Response> ofVhosts(Request request) {
        List<String> vhosts = request.vhosts();
        boolean isWhole = !request.names("vhost") && request.has(MONITORING);
        return sampler.history().thenApply(history -> {
            List<Series> parts = isWhole
                    ? List.of(history.broker)
                    : vhosts.stream()
                            .flatMap(vhost -> Stream.ofNullable(history.of(vhost)))
                            .toList();
            Table table = new Table(request, history);
            table.add(history.vhostColumns, parts);
            table.add(History.OF_THE_NODE, List.of(history.node));
            return table.toResponse();
        });
    }

    private CompletableFuture<Response> ofThing(Request request) {
        Form query = request.query();
        Resource resource =
                new Resource(request.vhost(), request.name("kind"), query.text("within", ""), query.text("name"));
        return sampler.history().thenApply(history -> {
            history.watch(resource);
            Table table = new Table(request, history);
            table.add(
                    History.OF_A_THING, Stream.ofNullable(history.of(resource)).toList());
            return table.toResponse();
        });
    }

    /** Columns of figures, a row to a step, with null where there is none. */
    private static final class Table {
        private final ObjectNode columns = Json.object();
        private final long firstStep;
        private final long lastStep;
        private final long startMillis;

        Table(Request request, History history) {
            long sinceMillis = request.query().whole("since", 0, Long.MAX_VALUE, 0);
            this.firstStep =
                    Math.max(history.broker.firstStep(), sinceMillis / Series.STEP_MILLIS - history.stepsAhead);
            this.startMillis = (firstStep + history.stepsAhead) * Series.STEP_MILLIS;
            this.lastStep = history.broker.lastStep();
        }

        void add(List<String> names, List<Series> parts) {
            for (int column = 0; column < names.size(); column++) {
                ArrayNode figures = columns.putArray(names.get(column));
                for (long step = firstStep; step <= lastStep; step++) {
                    Float sum = null;
                    for (Series part : parts) {
                        float figure = part.get(step, column);
                        if (!Float.isNaN(figure)) {
                            sum = Objects.requireNonNullElse(sum, 0f) + figure;
                        }
                    }
                    figures.add(sum);
                }
            }
        }

        Response toResponse() {
            return Response.ok(Json.object()
                            .put("start_ms", startMillis)
                            .put("step_ms", Series.STEP_MILLIS)
                            .set("columns", columns))
                    .atOnce();
        }
    }
}
