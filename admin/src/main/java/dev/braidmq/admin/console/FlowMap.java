package dev.braidmq.admin.console;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.console.FlowGraph.Via;
import dev.braidmq.admin.console.FlowGraph.Wire;
import dev.braidmq.admin.routing.Json;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses as much of a vhost as can be read in one drawing: the things with the most going on, each with what feeds
 * it. It works on values alone, and so runs on the worker.
 */
final class FlowMap {
    private static final int MAX_LABELS = 8;

    /** How many of a thing's sources are drawn for its sake. */
    private static final int MAX_SOURCES = 4;

    /**
     * What to draw.
     *
     * @param focus the id of the thing whose way in and way out are wanted, or empty for all
     * @param text what a name must contain for the thing to be drawn for its own sake
     * @param pinned the ids of things that are drawn whatever else is
     */
    record Wish(String focus, String text, Set<String> pinned, int limit) {}

    private final FlowGraph graph;
    private final Map<Resource, ResourceStats> readings = new HashMap<>();
    private final Map<String, ResourceStats> links = new HashMap<>();
    private final Map<Resource, String> alerts = new HashMap<>();
    private final Set<Resource> shown = new LinkedHashSet<>();

    FlowMap(FlowGraph graph) {
        this.graph = graph;
        graph.linkedLists().forEach(list -> readings.put(list, ResourceStats.ofEmpty(list)));
    }

    void add(ResourceStats stats, History history) {
        Resource resource = stats.resource();
        if (resource.is("link")) {
            links.put(resource.name(), stats);
            return;
        }
        Alert alert = Alert.about(stats, graph, history);
        if (alert != null) {
            alerts.put(resource, alert.label());
        }
        readings.put(resource, stats);
    }

    ObjectNode draw(Wish wish) {
        Set<Resource> scope = scopeOf(wish);
        String text = wish.text.toLowerCase(Locale.ROOT);
        readings.keySet().stream()
                .filter(resource ->
                        wish.pinned.contains(resource.id()) || resource.id().equals(wish.focus))
                .forEach(shown::add);
        List<Resource> wanted = scope.stream()
                .filter(resource -> (resource.within() + "/" + resource.name())
                        .toLowerCase(Locale.ROOT)
                        .contains(text))
                .sorted(busiestFirst())
                .toList();
        for (int at = 0; at < wanted.size() && shown.size() < wish.limit; at++) {
            showWithSources(wanted.get(at), scope, wish.limit + MAX_SOURCES);
        }
        ObjectNode map = Json.object()
                .put(
                        "left_out",
                        wanted.stream().filter(one -> !shown.contains(one)).count());
        ArrayNode nodes = map.putArray("nodes");
        ArrayNode edges = map.putArray("edges");
        shown.stream().sorted(Comparator.comparing(Resource::id)).forEach(resource -> describe(resource, nodes, edges));
        return map;
    }

    private Set<Resource> scopeOf(Wish wish) {
        if (wish.focus.isEmpty()) {
            return readings.keySet().stream().filter(one -> !isScenery(one)).collect(Collectors.toSet());
        }
        Set<Resource> scope = new HashSet<>();
        for (Resource resource : readings.keySet()) {
            if (resource.id().equals(wish.focus)) {
                scope.addAll(reach(resource, one -> graph.from(one).stream().map(Wire::to)));
                scope.addAll(reach(resource, one -> graph.to(one).stream().map(Wire::from)));
            }
        }
        return scope;
    }

    /** Every vhost has the standard exchanges, and RocketMQ makes a retry topic for every group. */
    private boolean isScenery(Resource resource) {
        if (resource.is("exchange")) {
            return (resource.name().isEmpty() || resource.name().startsWith("amq."))
                    && graph.from(resource).isEmpty()
                    && graph.to(resource).isEmpty();
        }
        String topic = resource.is("topic") ? resource.name() : resource.within();
        return topic.startsWith("%RETRY%") && !alerts.containsKey(resource);
    }

    private Set<Resource> reach(Resource start, Function<Resource, Stream<Resource>> next) {
        Set<Resource> reached = new HashSet<>(Set.of(start));
        ArrayDeque<Resource> pending = new ArrayDeque<>(reached);
        while (!pending.isEmpty()) {
            next.apply(pending.remove())
                    .filter(readings::containsKey)
                    .filter(reached::add)
                    .forEach(pending::add);
        }
        return reached;
    }

    private void showWithSources(Resource resource, Set<Resource> scope, int limit) {
        shown.add(resource);
        graph.to(resource).stream()
                .filter(wire -> wire.via() != Via.DEAD_LETTER)
                .map(Wire::from)
                .filter(scope::contains)
                .distinct()
                .sorted(busiestFirst())
                .limit(MAX_SOURCES)
                .forEachOrdered(source -> {
                    if (!shown.contains(source) && shown.size() < limit) {
                        showWithSources(source, scope, limit);
                    }
                });
    }

    private Comparator<Resource> busiestFirst() {
        return Comparator.<Resource>comparingDouble(resource -> {
                    ResourceStats stats = readings.get(resource);
                    return stats == null ? 0 : -stats.weight();
                })
                .thenComparing(Resource::name)
                .thenComparing(Resource::kind);
    }

    /** Ways between the same two things are one edge, with several labels. */
    private void describe(Resource resource, ArrayNode nodes, ArrayNode edges) {
        ResourceStats stats = readings.get(resource);
        if (stats == null) {
            return;
        }
        Set<Resource> hidden = new HashSet<>();
        Map<Wire, ArrayNode> labels = new LinkedHashMap<>();
        for (Wire wire : graph.from(resource)) {
            ResourceStats link = wire.via() == Via.LINK ? links.get(wire.label()) : null;
            if (!shown.contains(wire.to())) {
                hidden.add(wire.to());
            } else if (link != null) {
                addEdge(edges, wire).set("link", link.toJson());
            } else {
                ArrayNode some = labels.computeIfAbsent(
                        new Wire(resource, wire.to(), wire.via(), ""),
                        way -> addEdge(edges, way).withArrayProperty("labels"));
                if (some.size() < MAX_LABELS && !wire.label().isEmpty()) {
                    some.add(wire.label());
                }
            }
        }
        hidden.removeIf(one -> !readings.containsKey(one));
        nodes.add(stats.toJson()
                .put("id", resource.id())
                .put("reason", alerts.get(resource))
                .put("hidden", hidden.size()));
    }

    private static ObjectNode addEdge(ArrayNode edges, Wire wire) {
        ObjectNode edge = edges.addObject()
                .put("from", wire.from().id())
                .put("to", wire.to().id())
                .put("via", wire.via().name().toLowerCase(Locale.ROOT));
        edge.putArray("labels");
        return edge;
    }
}
