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
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.routing.RouteStep;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The map of a vhost, and the way that a message would take through it. */
final class FlowRoutes {
    private static final int DEFAULT_NODES = 40;
    private static final int MAX_NODES = 200;
    private static final int MAX_HOPS = 1000;

    private final AdminContext context;
    private final Sampler sampler;
    private final ConcurrencyLimit surveys;

    FlowRoutes(AdminContext context, Sampler sampler, ConcurrencyLimit surveys) {
        this.context = context;
        this.sampler = sampler;
        this.surveys = surveys;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET " + Routes.OWN + "/flow/{vhost}", MANAGEMENT, request -> surveys.run(() -> map(request)));
        routes.add("POST " + Routes.OWN + "/flow/{vhost}/trace", MANAGEMENT, this::trace);
    }

    private CompletableFuture<Response> map(Request request) {
        List<String> vhosts = request.vhosts();
        Form query = request.query();
        FlowMap.Wish wish = new FlowMap.Wish(
                query.text("focus", ""), query.text("name", ""), Set.copyOf(request.queryValues("show")), (int)
                        query.whole("limit", 1, MAX_NODES, DEFAULT_NODES));
        return sampler.history()
                .thenCompose(history -> FlowGraph.of(context, vhosts).thenCompose(graph -> {
                    FlowMap map = new FlowMap(graph);
                    history.recentLists(vhosts.get(0)).forEach(list -> map.add(ResourceStats.ofEmpty(list), history));
                    return RosterScan.each(
                                    context,
                                    ResourceStats.all(context.catalog(), vhosts),
                                    (index, stats) -> map.add(stats, history))
                            .thenCompose(scanned -> context.offEngine(() -> Response.ok(map.draw(wish))));
                }));
    }

    private Response trace(Request request) {
        String vhost = request.vhost();
        Form form = request.body();
        String exchange = form.text("exchange");
        Envelope envelope = request.inSession(session -> context.properties()
                .envelopeOf(session, exchange, form.text("routing_key", ""), form.table("properties")));
        List<RouteStep> hops = context.catalog().dryRun(vhost, exchange, envelope);
        ObjectNode answer = Json.object().put("hop_count", hops.size());
        ArrayNode rows = answer.putArray("hops");
        for (RouteStep hop : hops.subList(0, Math.min(MAX_HOPS, hops.size()))) {
            Resource to = Resource.of(vhost, hop.to());
            rows.add(to.toJson()
                    .put("from", Resource.of(vhost, "exchange", hop.exchange()).id())
                    .put("to", to.id())
                    .put("binding_key", hop.bindingKey()));
        }
        return Response.ok(answer);
    }
}
