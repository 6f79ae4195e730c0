package dev.braidmq.admin.console;

import static dev.braidmq.admin.routing.Clearance.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Host;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.admin.routing.Turns;
import dev.braidmq.admin.routing.Walk;
import dev.braidmq.engine.view.Roster;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** What needs attention. It counts every concern, and describes the worst of each reason. */
final class AttentionRoutes {
    private static final int MAX_OF_A_REASON = 20;

    private final Host host;
    private final Sampler sampler;
    private final Turns surveys;

    AttentionRoutes(Host host, Sampler sampler, Turns surveys) {
        this.host = host;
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
                .thenCompose(history -> Wiring.of(host, vhosts).thenCompose(wiring -> {
                    Predicate<Reading> isAsked = reading ->
                            !query.has("id") || reading.subject().id().equals(query.text("id"));
                    host.catalog().waitingDeadLetters(vhosts).stream()
                            .map(Concern::about)
                            .filter(concern -> isAsked.test(concern.reading()))
                            .forEach(findings::add);
                    Roster<Concern> concerns = Reading.all(host.catalog(), vhosts)
                            .filter(isAsked)
                            .map(reading -> Concern.about(reading, wiring, history))
                            .followedBy(host.catalog()
                                    .undeliverables(vhosts)
                                    .<Concern>map(Concern::about)
                                    .filter(concern -> isAsked.test(concern.reading())));
                    return Walk.each(host, concerns, (index, concern) -> findings.add(concern));
                }))
                .thenApply(walked -> Response.ok(findings.toJson()).atOnce());
    }

    private static final class Findings {
        private final ObjectNode counts = Json.object();
        private final Map<Concern.Reason, PriorityQueue<Concern>> worst = new TreeMap<>();

        void add(Concern concern) {
            counts.put(concern.label(), counts.path(concern.label()).asLong() + 1);
            PriorityQueue<Concern> kept = worst.computeIfAbsent(
                    concern.reason(), reason -> new PriorityQueue<>(Concern.WORST_FIRST.reversed()));
            kept.add(concern);
            if (kept.size() > MAX_OF_A_REASON) {
                kept.remove();
            }
        }

        ObjectNode toJson() {
            ObjectNode answer = Json.object().set("counts", counts);
            ArrayNode items = answer.putArray("items");
            worst.values().stream()
                    .flatMap(PriorityQueue::stream)
                    .sorted(Concern.WORST_FIRST)
                    .forEach(concern -> items.add(concern.toJson()));
            return answer;
        }
    }
}
