package dev.braidmq.engine.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class TopicMatcherTest {
    private record Pattern(String key) implements Route {
        @Override
        public Map<String, Value> arguments() {
            return Map.of();
        }

        @Override
        public String destinationName() {
            return key;
        }
    }

    /** A pattern that comes a second time is removed, so that pruning the trie is covered too. */
    @Property(seed = "1")
    void matchesAsPlainRecursionDoes(@ForAll("dotted") List<String> patterns, @ForAll("dotted") List<String> keys) {
        TopicMatcher<Pattern> trie = new TopicMatcher<>();
        Set<Pattern> bound = new HashSet<>();
        for (String text : patterns) {
            Pattern pattern = new Pattern(text);
            if (bound.add(pattern)) {
                long before = trie.memoryBytes();
                trie.add(pattern);
                assertThat(trie.memoryBytes() - before).isBetween(0L, TopicMatcher.maxBytesFor(text));
            } else {
                bound.remove(pattern);
                trie.remove(pattern);
            }
        }

        TopicMatcher<Pattern> afresh = new TopicMatcher<>();
        bound.forEach(afresh::add);
        assertThat(trie.memoryBytes()).isEqualTo(afresh.memoryBytes());
        for (String key : keys) {
            assertThat(matchesOf(trie, key))
                    .as(key)
                    .containsExactlyInAnyOrderElementsOf(bound.stream()
                            .filter(pattern -> matches(words(pattern.key), words(key)))
                            .toList());
        }
    }

    @Property(seed = "1")
    void aPatternByItselfMatchesLikewise(@ForAll("dotted") List<String> patterns, @ForAll("dotted") List<String> keys) {
        for (String pattern : patterns) {
            assertThat(keys.stream()
                            .filter(key -> TopicWords.matches(pattern, TopicWords.of(key)))
                            .toList())
                    .as(pattern)
                    .isEqualTo(keys.stream()
                            .filter(key -> matches(words(pattern), words(key)))
                            .toList());
        }
    }

    @Provide
    Arbitrary<List<String>> dotted() {
        return Arbitraries.of("a", "b", "ab", "#a", "", "*", "#")
                .list()
                .ofMaxSize(4)
                .map(words -> String.join(".", words))
                .list()
                .ofMaxSize(30);
    }

    private static List<Pattern> matchesOf(TopicMatcher<Pattern> trie, String key) {
        List<Pattern> matches = new ArrayList<>();
        trie.match(new Routable(TestMessage.of(0, 0).envelope("", key), null), matches);
        return matches;
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split("\\.", -1));
    }

    private static boolean matches(List<String> pattern, List<String> key) {
        if (pattern.isEmpty()) {
            return key.isEmpty();
        }
        if (pattern.get(0).equals("#")) {
            return matches(rest(pattern), key) || (!key.isEmpty() && matches(pattern, rest(key)));
        }
        return !key.isEmpty()
                && (pattern.get(0).equals("*") || pattern.get(0).equals(key.get(0)))
                && matches(rest(pattern), rest(key));
    }

    private static List<String> rest(List<String> words) {
        return words.subList(1, words.size());
    }
}
