package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Matches the bindings whose arguments, all or any of them, are among a message's headers.
 *
 * <p>The arguments form a trie. A binding for all of them is at the end of one path, in the order of their names, and a
 * binding for any is at the end of a path of one step for each. A message takes only the steps that its headers allow, so
 * bindings that it does not match cost it nothing beyond the steps that it shares with them.
 */
final class HeadersMatcher<R extends Route> implements Matcher<R> {
    private static final String MODE = "x-match";
    private static final Set<String> MODES = Set.of("all", "any", "all-with-x", "any-with-x");

    /** An argument with this value asks only that the header is there. */
    private static final Value PRESENT = new Value.Nothing();

    private record Header(String name, Value value) {
        boolean isAmong(Map<String, Value> headers) {
            Value actual = headers.get(name);
            return actual != null && (value instanceof Value.Nothing || actual.equals(value));
        }
    }

    /** Most nodes have one child or one route, so their maps are immutable until they get a second. */
    private static final class Node<R> {
        Map<Header, Node<R>> children = Map.of();

        /** With the order in which they were added. */
        Map<R, Long> routes = Map.of();
    }

    private final Node<R> root = new Node<>();
    private long added;

    @Override
    public void add(R route) {
        Long serial = added++;
        for (List<Header> path : pathsOf(route)) {
            Node<R> node = root;
            for (Header header : path) {
                Node<R> child = node.children.get(header);
                if (child == null) {
                    child = new Node<>();
                    node.children = with(node.children, header, child);
                }
                node = child;
            }
            node.routes = with(node.routes, route, serial);
        }
    }

    @Override
    public void remove(R route) {
        for (List<Header> path : pathsOf(route)) {
            ArrayDeque<Node<R>> above = new ArrayDeque<>();
            Node<R> node = root;
            for (Header header : path) {
                above.push(node);
                node = Objects.requireNonNull(node.children.get(header));
            }
            node.routes = without(node.routes, route);
            while (!above.isEmpty() && node.routes.isEmpty() && node.children.isEmpty()) {
                node = above.pop();
                node.children = without(node.children, path.get(above.size()));
            }
        }
    }

    /** The routes come in the order that they were added. */
    @Override
    public void match(Routable message, List<R> matches) {
        if (root.routes.isEmpty() && root.children.isEmpty()) {
            return;
        }
        Map<String, Value> headers = message.headers();
        List<Node<R>> reached = new ArrayList<>();
        List<Map.Entry<R, Long>> found = new ArrayList<>();
        reached.add(root);
        for (int i = 0; i < reached.size(); i++) {
            Node<R> node = reached.get(i);
            if (!node.routes.isEmpty()) {
                found.addAll(node.routes.entrySet());
            }
            if (!node.children.isEmpty()) {
                step(node.children, headers, reached);
            }
        }
        found.sort(Map.Entry.comparingByValue());
        long last = -1;
        for (Map.Entry<R, Long> route : found) {
            if (route.getValue() != last) {
                matches.add(route.getKey());
                last = route.getValue();
            }
        }
    }

    @Override
    public @Nullable String problemWith(String key, Map<String, Value> arguments) {
        return MODES.contains(mode(arguments))
                ? null
                : "Invalid x-match field value '" + mode(arguments) + "'; expected all, any, all-with-x, or any-with-x";
    }

    /** Adds the children that some headers lead to. It goes through whichever are fewer. */
    private void step(Map<Header, Node<R>> children, Map<String, Value> headers, List<Node<R>> reached) {
        if (children.size() <= 2 * headers.size()) {
            children.forEach((header, child) -> {
                if (header.isAmong(headers)) {
                    reached.add(child);
                }
            });
            return;
        }
        headers.forEach((name, value) -> {
            reach(children.get(new Header(name, PRESENT)), reached);
            if (!(value instanceof Value.Nothing)) {
                reach(children.get(new Header(name, value)), reached);
            }
        });
    }

    private void reach(@Nullable Node<R> node, List<Node<R>> reached) {
        if (node != null) {
            reached.add(node);
        }
    }

    private static List<List<Header>> pathsOf(Route route) {
        String mode = mode(route.arguments());
        List<Header> wanted = route.arguments().entrySet().stream()
                .filter(field -> !field.getKey().equals(MODE))
                .filter(field -> mode.endsWith("-with-x") || !field.getKey().startsWith("x-"))
                .map(field -> new Header(field.getKey(), field.getValue()))
                .sorted(Comparator.comparing(Header::name))
                .toList();
        return mode.startsWith("any") ? wanted.stream().map(List::of).toList() : List.of(wanted);
    }

    private static <K, V> Map<K, V> with(Map<K, V> map, K key, V value) {
        if (map.isEmpty()) {
            return Map.of(key, value);
        }
        Map<K, V> grown = map instanceof LinkedHashMap ? map : new LinkedHashMap<>(map);
        grown.put(key, value);
        return grown;
    }

    private static <K, V> Map<K, V> without(Map<K, V> map, K key) {
        if (map.size() == 1) {
            return Map.of();
        }
        map.remove(key);
        return map;
    }

    private static String mode(Map<String, Value> arguments) {
        Value mode = arguments.get(MODE);
        return mode == null ? "all" : mode.show();
    }
}
