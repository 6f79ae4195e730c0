package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Sizes;
import dev.braidmq.store.index.KeyedSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What follows a word in {@link TopicMatcher}'s trie: a tail if one route goes that way, and a node if several do. */
abstract sealed class TopicBranch<R extends Route> {
    long reachedInStep;

    abstract String word();

    /** Returns what it takes without its children. */
    abstract long memoryBytes();

    /** Adds the routes whose patterns end here. */
    abstract void addRoutesTo(List<R> matches);

    /** The rest of a pattern that no other shares. Its words stay in the route's key. */
    static final class Tail<R extends Route> extends TopicBranch<R> {
        static final int BYTES = 32;

        final R route;
        private final int offset;

        Tail(R route, int offset) {
            this.route = route;
            this.offset = offset;
        }

        @Override
        String word() {
            return TopicWords.at(route.key(), offset);
        }

        @Override
        long memoryBytes() {
            return BYTES;
        }

        @Override
        void addRoutesTo(List<R> matches) {
            matches.add(route);
        }
    }

    /** Most nodes have one child or one route, and get a set only for a second. */
    static final class Node<R extends Route> extends TopicBranch<R> {
        private static final int OWN_BYTES = 48;

        private final String word;
        private @Nullable TopicBranch<R> oneWord;
        private @Nullable TopicBranch<R> anyWords;
        private @Nullable TopicBranch<R> child;
        private @Nullable KeyedSet<String, TopicBranch<R>> children;
        private @Nullable R route;
        private @Nullable KeyedSet<R, R> routes;

        Node(String word) {
            this.word = word;
        }

        static long bytesOf(String word) {
            return OWN_BYTES + Sizes.of(word);
        }

        @Override
        String word() {
            return word;
        }

        @Nullable
        TopicBranch<R> find(String childWord) {
            if (childWord.equals(TopicWords.ANY)) {
                return anyWords;
            } else if (childWord.equals(TopicWords.ONE)) {
                return oneWord;
            } else if (children != null) {
                return children.get(childWord);
            }
            return child != null && child.word().equals(childWord) ? child : null;
        }

        void addChild(TopicBranch<R> added) {
            String childWord = added.word();
            if (childWord.equals(TopicWords.ANY)) {
                anyWords = added;
            } else if (childWord.equals(TopicWords.ONE)) {
                oneWord = added;
            } else if (children != null) {
                children.add(added);
            } else if (child == null) {
                child = added;
            } else {
                children = new KeyedSet<>(TopicBranch::word);
                children.add(child);
                children.add(added);
                child = null;
            }
        }

        void removeChild(String childWord) {
            if (childWord.equals(TopicWords.ANY)) {
                anyWords = null;
            } else if (childWord.equals(TopicWords.ONE)) {
                oneWord = null;
            } else if (children == null) {
                child = null;
            } else if (children.removeKey(childWord) != null && children.size() == 1) {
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

        /** Returns the route that ends here or goes on from here, if there is just one. */
        @Nullable
        R onlyRoute() {
            if (partCount() != 1) {
                return null;
            }
            TopicBranch<R> next = child != null ? child : oneWord != null ? oneWord : anyWords;
            return next instanceof Tail<R> tail ? tail.route : route;
        }

        /** An empty one takes nothing, so neither does a trie without routes. */
        @Override
        long memoryBytes() {
            return partCount() == 0 ? 0 : bytesOf(word) + setBytes(children) + setBytes(routes);
        }

        @Override
        void addRoutesTo(List<R> matches) {
            if (route != null) {
                matches.add(route);
            } else if (routes != null) {
                routes.addTo(matches);
            }
        }

        private int partCount() {
            return count(oneWord) + count(anyWords) + count(child) + count(children) + count(route) + count(routes);
        }

        private static int count(@Nullable Object part) {
            return part == null ? 0 : 1;
        }

        private static long setBytes(@Nullable KeyedSet<?, ?> set) {
            return set == null ? 0 : KeyedSet.OWN_BYTES + (long) KeyedSet.ELEMENT_BYTES * set.size();
        }
    }
}
