package dev.braidmq.admin.console;

import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.value.Roster;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** What needs attention. It counts every alert, and describes the worst of each reason. */
final class AttentionRoutes {
    private static final int MAX_OF_A_REASON = 20;

    private final AdminContext context;
    private final Sampler sampler;
    private final ConcurrencyLimit surveys;

    AttentionRoutes(AdminContext context, Sampler sampler, ConcurrencyLimit surveys) {
        this.context = context;
        this.sampler = sampler;
        this.surveys = surveys;
    }

    void addTo(Routes routes) {
        for (String path : List.of("/attention", "/attention/{vhost}")) {
            routes.addSlow("GET " + Routes.OWN + path, MANAGEMENT, request -> surveys.run(() -> survey(request)));
        }
    }

    private CompletableFuture<Response> survey(Request request) {
        List<String> vhosts = request.vhosts();
        Form query = request.query();
        Findings findings = new Findings();
        return sampler.history()
                .thenCompose(history -> FlowGraph.of(context, vhosts).thenCompose(graph -> {
                    Predicate<ResourceStats> isAsked =
                            stats -> !query.has("id") || stats.resource().id().equals(query.text("id"));
                    context.catalog().waitingDeadLetters(vhosts).stream()
                            .map(Alert::about)
                            .filter(alert -> isAsked.test(alert.stats()))
                            .forEach(findings::add);
                    Roster<Alert> alerts = ResourceStats.all(context.catalog(), vhosts)
                            .filter(isAsked)
                            .map(stats -> Alert.about(stats, graph, history))
                            .followedBy(context.catalog()
                                    .undeliverables(vhosts)
                                    .<Alert>map(Alert::about)
                                    .filter(alert -> isAsked.test(alert.stats())));
                    return RosterScan.each(context, alerts, (index, alert) -> findings.add(alert));
                }))
                .thenApply(scanned -> Response.ok(findings.toJson()).atOnce());
    }

    private static final class Findings {
        private final ObjectNode counts = Json.object();
        private final Map<Alert.Reason, PriorityQueue<Alert>> worst = new TreeMap<>();

        void add(Alert alert) {
            counts.put(alert.label(), counts.path(alert.label()).asLong() + 1);
            PriorityQueue<Alert> kept =
                    worst.computeIfAbsent(alert.reason(), reason -> new PriorityQueue<>(Alert.WORST_FIRST.reversed()));
            kept.add(alert);
            if (kept.size() > MAX_OF_A_REASON) {
                kept.remove();
            }
        }

        ObjectNode toJson() {
            ObjectNode answer = Json.object().set("counts", counts);
            ArrayNode items = answer.putArray("items");
            worst.values().stream()
                    .flatMap(PriorityQueue::stream)
                    .sorted(Alert.WORST_FIRST)
                    .forEach(alert -> items.add(alert.toJson()));
            return answer;
        }
    }
}
