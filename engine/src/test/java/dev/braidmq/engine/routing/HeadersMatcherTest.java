package dev.braidmq.engine.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Value;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class HeadersMatcherTest {
    private static final List<String> MODES = List.of("all", "any", "all-with-x", "any-with-x");
    private static final List<String> NAMES = List.of("a", "b", "c", "x-a", "x-match");
    private static final List<Value> VALUES = List.of(
            new Value.Nothing(),
            new Value.Whole(1),
            new Value.Real(1),
            new Value.Chars("1"),
            new Value.Chars("all"),
            new Value.Array(List.of(new Value.Flag(true))));

    private record Wanted(String key, Map<String, Value> arguments) implements Route {
        @Override
        public String destinationName() {
            return key;
        }
    }

    /** Headers that count how often they are looked at. */
    private static final class CountedHeaders extends AbstractMap<String, Value> {
        private final Map<String, Value> headers;
        int looks;

        CountedHeaders(Map<String, Value> headers) {
            this.headers = headers;
        }

        @Override
        public Value get(Object name) {
            looks++;
            return headers.get(name);
        }

        @Override
        public Set<Map.Entry<String, Value>> entrySet() {
            looks += headers.size();
            return headers.entrySet();
        }
    }

    @Property(seed = "1", tries = 200)
    void matchesWhatLookingAtEveryBindingDoesAndInThatOrder(@ForAll long seed) {
        Random random = new Random(seed);
        HeadersMatcher<Wanted> trie = new HeadersMatcher<>();
        List<Wanted> bound = new ArrayList<>();
        for (int step = 0; step < 150; step++) {
            if (!bound.isEmpty() && random.nextInt(step < 100 ? 4 : 1) == 0) {
                trie.remove(bound.remove(random.nextInt(bound.size())));
            } else {
                Map<String, Value> arguments = someHeaders(random);
                arguments.remove("x-match");
                if (random.nextInt(5) > 0) {
                    arguments.put("x-match", new Value.Chars(MODES.get(random.nextInt(MODES.size()))));
                }
                bound.add(new Wanted("k" + step, arguments));
                trie.add(bound.get(bound.size() - 1));
            }
            Map<String, Value> headers = someHeaders(random);
            assertThat(matchesOf(trie, headers))
                    .isEqualTo(bound.stream()
                            .filter(one -> matches(one.arguments, headers))
                            .toList());
        }
    }

    @Example
    void aMessageIsNotComparedWithBindingsThatItDoesNotMatch() {
        HeadersMatcher<Wanted> trie = new HeadersMatcher<>();
        Value shared = new Value.Chars("shared");
        for (int n = 0; n < 20_000; n++) {
            String mode = MODES.get(n % MODES.size());
            Value own = new Value.Whole(n / MODES.size());
            Value other = mode.startsWith("all") ? shared : own;
            trie.add(new Wanted(mode, Map.of("x-match", new Value.Chars(mode), "a", other, "user", own, "z", other)));
        }
        CountedHeaders headers = new CountedHeaders(Map.of("a", shared, "user", new Value.Whole(5), "z", shared));

        assertThat(matchesOf(trie, headers)).extracting(Wanted::key).isEqualTo(MODES);
        assertThat(headers.looks).isLessThan(50);
    }

    private static Map<String, Value> someHeaders(Random random) {
        Map<String, Value> headers = new HashMap<>();
        for (int count = random.nextInt(5); count > 0; count--) {
            headers.put(NAMES.get(random.nextInt(NAMES.size())), VALUES.get(random.nextInt(VALUES.size())));
        }
        return headers;
    }

    private static List<Wanted> matchesOf(HeadersMatcher<Wanted> trie, Map<String, Value> headers) {
        List<Wanted> matches = new ArrayList<>();
        Dialect dialect = new Dialect() {
            @Override
            public int id() {
                return 1;
            }

            @Override
            public Map<String, Value> headers(Envelope envelope) {
                return headers;
            }
        };
        trie.match(new Routable(TestMessage.of(0, 0).envelope("", ""), dialect), matches);
        return matches;
    }

    private static boolean matches(Map<String, Value> arguments, Map<String, Value> headers) {
        String mode = arguments.getOrDefault("x-match", new Value.Chars("all")).show();
        Stream<String> names = arguments.keySet().stream()
                .filter(name -> !name.equals("x-match") && (mode.endsWith("-with-x") || !name.startsWith("x-")));
        Predicate<String> isThere = name -> headers.containsKey(name)
                && (arguments.get(name) instanceof Value.Nothing
                        || arguments.get(name).equals(headers.get(name)));
        return mode.startsWith("any") ? names.anyMatch(isThere) : names.allMatch(isThere);
    }
}
