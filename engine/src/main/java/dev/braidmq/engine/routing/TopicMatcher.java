package dev.braidmq.engine.routing;

import dev.braidmq.engine.routing.TopicBranch.Node;
import dev.braidmq.engine.routing.TopicBranch.Tail;
import dev.braidmq.store.index.KeyedSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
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
 * together, each at most once for a word. A tail that is reached is matched by itself, once. No pattern can make that
 * take exponential time.
 */
final class TopicMatcher<R extends Route> implements Matcher<R> {
    private final Node<R> root = new Node<>("");
    private long step;
    private long memoryBytes;

    /** Returns the most that a pattern can add to {@link #memoryBytes}. */
    static long maxBytesFor(String key) {
        return Stream.of(TopicWords.of(key)).mapToLong(Node::bytesOf).sum()
                + Node.bytesOf("")
                + Tail.BYTES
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
        int offset = TopicWords.firstIn(route.key());
        for (TopicBranch<R> child; (child = childOn(node, route, offset)) != null; ) {
            offset = TopicWords.nextAfter(route.key(), offset);
            Node<R> below = child instanceof Node<R> shared ? shared : new Node<>(child.word());
            if (child instanceof Tail<R> tail) {
                detach(node, tail);
                attach(node, below);
                place(below, tail.route, offset);
            }
            node = below;
        }
        place(node, route, offset);
    }

    @Override
    public void remove(R route) {
        ArrayDeque<Node<R>> above = new ArrayDeque<>();
        Node<R> node = root;
        int offset = TopicWords.firstIn(route.key());
        while (childOn(node, route, offset) instanceof Node<R> below) {
            above.push(node);
            node = below;
            offset = TopicWords.nextAfter(route.key(), offset);
        }
        displace(node, route, offset);
        for (R last; !above.isEmpty() && (last = node.onlyRoute()) != null; node = above.pop()) {
            displace(node, last, offset);
            detach(above.element(), node);
            offset -= node.word().length() + 1;
            place(above.element(), last, offset);
        }
    }

    @Override
    public void match(Routable message, List<R> matches) {
        List<String> keys = message.keys();
        if (keys.size() == 1) {
            new Search(keys.get(0)).run().forEach(end -> end.addRoutesTo(matches));
        } else {
            Set<TopicBranch<R>> ends = new LinkedHashSet<>();
            keys.forEach(key -> ends.addAll(new Search(key).run()));
            ends.forEach(end -> end.addRoutesTo(matches));
        }
    }

    /** Puts a route at a node that has no child for the route's next word. */
    private void place(Node<R> node, R route, int offset) {
        if (offset > route.key().length()) {
            change(node, () -> node.addRoute(route));
        } else {
            attach(node, new Tail<>(route, offset));
        }
    }

    private void displace(Node<R> node, R route, int offset) {
        if (offset > route.key().length()) {
            change(node, () -> node.removeRoute(route));
        } else {
            detach(node, Objects.requireNonNull(childOn(node, route, offset)));
        }
    }

    private @Nullable TopicBranch<R> childOn(Node<R> node, R route, int offset) {
        return offset > route.key().length() ? null : node.find(TopicWords.at(route.key(), offset));
    }

    private void attach(Node<R> parent, TopicBranch<R> child) {
        change(parent, () -> parent.addChild(child));
        memoryBytes += child.memoryBytes();
    }

    private void detach(Node<R> parent, TopicBranch<R> child) {
        change(parent, () -> parent.removeChild(child.word()));
        memoryBytes -= child.memoryBytes();
    }

    private void change(Node<R> node, Runnable edit) {
        memoryBytes -= node.memoryBytes();
        edit.run();
        memoryBytes += node.memoryBytes();
    }

    /** One key's way through the trie. */
    private final class Search {
        private final String[] words;
        private final long firstStep = ++step;
        private final List<TopicBranch<R>> ends = new ArrayList<>();
        private List<Node<R>> reached = new ArrayList<>();

        Search(String key) {
            this.words = TopicWords.of(key);
        }

        /** Returns where the patterns that match it end. */
        List<TopicBranch<R>> run() {
            reach(root);
            for (int i = 0; i < words.length && !reached.isEmpty(); i++) {
                List<Node<R>> before = reached;
                reached = new ArrayList<>();
                step++;
                for (Node<R> node : before) {
                    if (node.word().equals(TopicWords.ANY)) {
                        reach(node);
                    }
                    reach(node.find(words[i]));
                    reach(node.find(TopicWords.ONE));
                }
            }
            ends.addAll(reached);
            return ends;
        }

        /** Reaches a branch, and the run of # after it, which can match no words at all. */
        private void reach(@Nullable TopicBranch<R> first) {
            TopicBranch<R> branch = first;
            while (branch instanceof Node<R> node && node.reachedInStep != step) {
                node.reachedInStep = step;
                reached.add(node);
                branch = node.find(TopicWords.ANY);
            }
            if (branch instanceof Tail<R> tail && tail.reachedInStep < firstStep) {
                tail.reachedInStep = step;
                if (TopicWords.matches(tail.route.key(), words)) {
                    ends.add(tail);
                }
            }
        }
    }
}
