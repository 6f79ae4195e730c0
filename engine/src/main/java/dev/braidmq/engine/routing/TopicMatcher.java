package dev.braidmq.engine.routing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

    private final class Node {
        final @Nullable Node parent;
        final String word;
        final Map<String, Node> children = new HashMap<>(2);
        final Set<R> routes = new LinkedHashSet<>(2);
        long reachedInStep;
        long matchedInStep;

        Node(@Nullable Node parent, String word) {
            this.parent = parent;
            this.word = word;
        }
    }

    private final Node root = new Node(null, "");
    private long step;

    @Override
    public void add(R route) {
        nodeOf(route).routes.add(route);
    }

    @Override
    public void remove(R route) {
        Node node = nodeOf(route);
        node.routes.remove(route);
        for (; node.parent != null && node.routes.isEmpty() && node.children.isEmpty(); node = node.parent) {
            node.parent.children.remove(node.word);
        }
    }

    @Override
    public void match(Routable message, List<R> matches) {
        long firstStep = step + 1;
        for (String key : message.keys()) {
            for (Node node : reachedBy(key)) {
                if (node.matchedInStep < firstStep) {
                    node.matchedInStep = step;
                    matches.addAll(node.routes);
                }
            }
        }
    }

    private List<Node> reachedBy(String key) {
        List<Node> reached = new ArrayList<>();
        step++;
        reach(root, reached);
        for (String word : words(key)) {
            List<Node> before = reached;
            reached = new ArrayList<>();
            step++;
            for (Node node : before) {
                if (node.word.equals(ANY_WORDS)) {
                    reach(node, reached);
                }
                reach(node.children.get(word), reached);
                reach(node.children.get(ONE_WORD), reached);
            }
        }
        return reached;
    }

    /** Reaches a node, and the run of # after it, which can match no words at all. */
    private void reach(@Nullable Node first, List<Node> reached) {
        for (Node node = first; node != null && node.reachedInStep != step; node = node.children.get(ANY_WORDS)) {
            node.reachedInStep = step;
            reached.add(node);
        }
    }

    private Node nodeOf(R route) {
        Node node = root;
        for (String word : words(route.key())) {
            Node parent = node;
            node = parent.children.computeIfAbsent(word, absent -> new Node(parent, word));
        }
        return node;
    }

    /** The empty key has no words; any other has one more than it has dots, empty ones included. */
    private static String[] words(String key) {
        return key.isEmpty() ? new String[0] : key.split("\\.", -1);
    }
}
