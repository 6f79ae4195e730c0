package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Sizes;
import dev.braidmq.store.index.KeyedSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches dotted keys against patterns, in which {@code *} is one word and {@code #} any number of them.
 *
 * <p>The patterns form a trie, which is run as an automaton: all the nodes that the words so far can reach advance
 * together, each at most once for a word. No pattern can make that take exponential time.
 */
final class TopicMatcher<R extends Route> implements Matcher<R> {
    private static final String ONE_WORD = "*";
    private static final String ANY_WORDS = "#";

    private static final int NODE_BYTES = 40;

    /** Most nodes have one child or one route, and get a set only for a second. */
    private static final class Node<R> {
        final String word;

        @Nullable
        Node<R> child;

        @Nullable
        KeyedSet<String, Node<R>> children;

        @Nullable
        R route;

        @Nullable
        KeyedSet<R, R> routes;

        long reachedInStep;

        Node(String word) {
            this.word = word.equals(ANY_WORDS) ? ANY_WORDS : word.equals(ONE_WORD) ? ONE_WORD : word;
        }

        @Nullable
        Node<R> find(String childWord) {
            if (children != null) {
                return children.get(childWord);
            }
            return child != null && child.word.equals(childWord) ? child : null;
        }

        void addChild(Node<R> added) {
            if (child != null) {
                children = new KeyedSet<>(node -> node.word);
                children.add(child);
                child = null;
            }
            if (children == null) {
                child = added;
            } else {
                children.add(added);
            }
        }

        void removeChild(Node<R> removed) {
            child = null;
            if (children != null && children.removeKey(removed.word) != null && children.size() == 1) {
                child = children.iterator().next();
                children = null;
            }
        }

        void addRoute(R added) {
            if (route != null) {
                routes = KeyedSet.ofElements();
                routes.add(route);
                route = null;
            }
            if (routes == null) {
                route = added;
            } else {
                routes.add(added);
            }
        }

        void removeRoute(R removed) {
            route = null;
            if (routes != null && routes.removeKey(removed) != null && routes.size() == 1) {
                route = routes.iterator().next();
                routes = null;
            }
        }

        boolean isEmpty() {
            return child == null && children == null && route == null && routes == null;
        }

        /** Returns what it takes without its children, which is nothing once it is empty and so about to go. */
        long memoryBytes() {
            return isEmpty() ? 0 : bytesOf(word) + bytesOf(children) + bytesOf(routes);
        }
    }

    private final Node<R> root = new Node<>("");
    private long step;
    private long memoryBytes;

    /** Returns the most that a pattern can add to {@link #memoryBytes}. */
    static long maxBytesFor(String key) {
        return Stream.of(words(key)).mapToLong(TopicMatcher::bytesOf).sum()
                + bytesOf("")
                + KeyedSet.OWN_BYTES
                + 2 * KeyedSet.ELEMENT_BYTES;
    }

    /** Returns what the trie takes. That depends only on its routes, and not on the order in which they came. */
    long memoryBytes() {
        return memoryBytes;
    }

    @Override
    public void add(R route) {
        Node<R> node = root;
        for (String word : words(route.key())) {
            Node<R> next = node.find(word);
            if (next == null) {
                next = new Node<>(word);
                memoryBytes -= node.memoryBytes();
                node.addChild(next);
                memoryBytes += node.memoryBytes();
            }
            node = next;
        }
        memoryBytes -= node.memoryBytes();
        node.addRoute(route);
        memoryBytes += node.memoryBytes();
    }

    @Override
    public void remove(R route) {
        ArrayDeque<Node<R>> above = new ArrayDeque<>();
        Node<R> node = root;
        for (String word : words(route.key())) {
            above.push(node);
            node = Objects.requireNonNull(node.find(word));
        }
        memoryBytes -= node.memoryBytes();
        node.removeRoute(route);
        while (node.isEmpty() && !above.isEmpty()) {
            Node<R> parent = above.pop();
            memoryBytes -= parent.memoryBytes();
            parent.removeChild(node);
            node = parent;
        }
        memoryBytes += node.memoryBytes();
    }

    @Override
    public void match(Routable message, List<R> matches) {
        List<String> keys = message.keys();
        if (keys.size() == 1) {
            addRoutes(reachedBy(keys.get(0)), matches);
        } else {
            Set<Node<R>> reached = new LinkedHashSet<>();
            keys.forEach(key -> reached.addAll(reachedBy(key)));
            addRoutes(reached, matches);
        }
    }

    private void addRoutes(Collection<Node<R>> nodes, List<R> matches) {
        for (Node<R> node : nodes) {
            if (node.route != null) {
                matches.add(node.route);
            } else if (node.routes != null) {
                node.routes.addTo(matches);
            }
        }
    }

    private List<Node<R>> reachedBy(String key) {
        List<Node<R>> reached = new ArrayList<>();
        step++;
        reach(root, reached);
        for (String word : words(key)) {
            List<Node<R>> before = reached;
            reached = new ArrayList<>();
            step++;
            for (Node<R> node : before) {
                if (node.word.equals(ANY_WORDS)) {
                    reach(node, reached);
                }
                reach(node.find(word), reached);
                reach(node.find(ONE_WORD), reached);
            }
        }
        return reached;
    }

    /** Reaches a node, and the run of # after it, which can match no words at all. */
    private void reach(@Nullable Node<R> first, List<Node<R>> reached) {
        for (Node<R> node = first; node != null && node.reachedInStep != step; node = node.find(ANY_WORDS)) {
            node.reachedInStep = step;
            reached.add(node);
        }
    }

    private static long bytesOf(String word) {
        return NODE_BYTES + (word.equals(ANY_WORDS) || word.equals(ONE_WORD) ? 0 : Sizes.of(word));
    }

    private static long bytesOf(@Nullable KeyedSet<?, ?> set) {
        return set == null ? 0 : KeyedSet.OWN_BYTES + (long) KeyedSet.ELEMENT_BYTES * set.size();
    }

    /** The empty key has no words; any other has one more than it has dots, empty ones included. */
    private static String[] words(String key) {
        return key.isEmpty() ? new String[0] : key.split("\\.", -1);
    }
}
