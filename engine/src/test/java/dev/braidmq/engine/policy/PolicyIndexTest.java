package dev.braidmq.engine.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.settings.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PolicyIndexTest {
    private static final List<String> PATTERN_PARTS = List.of(
            "a", "a", "b", "ab", "A", "\\.", ".", "^", "^", "$", "|", "(", "(", ")", ")", "(?:", "(?i)", "(?i:", "(?!",
            "(?<=", "(?x)", "(?m)", "(?#c)", "*", "+", "?", "{0}", "{2}", "{", "}", "[ab]", "[^a]", "[]a]", "[a|]", "]",
            "\\d", "\\b", "\\1", "\\x61", "\\Q", "\\E", " ", "é", "\\?", "\n");
    private static final List<String> NAME_PARTS =
            List.of("a", "a", "b", "ab", "A", "B", ".", "1", "é", "]", " ", "?", "\n");

    @Property(seed = "1", tries = 200)
    void findsWhatMatchingEveryPolicyDoes(@ForAll long seed) {
        Random random = new Random(seed);
        PolicyIndex index = new PolicyIndex();
        Map<String, Policy> all = new TreeMap<>();
        for (int step = 0; step < 30; step++) {
            Policy policy = new Policy(
                    "p" + random.nextInt(6), somePattern(random), Policy.Scope.ALL, random.nextInt(3), Map.of());
            index.put(policy);
            all.put(policy.name(), policy);
            String removed = "p" + random.nextInt(10);
            index.remove(removed);
            all.remove(removed);
            for (int i = 0; i < 30; i++) {
                String name = someOf(NAME_PARTS, 5, random);
                Policy best = null;
                for (Policy one : all.values()) {
                    best = (best == null || one.priority() > best.priority())
                                    && one.pattern().matches(name)
                            ? one
                            : best;
                }
                assertThat(index.inForce(name, null)).as(name).isSameAs(best);
                assertThat(!policy.pattern().matches(name)
                                || policy.pattern().literals().areIn(name))
                        .as("%s in %s", policy.pattern().source(), name)
                        .isTrue();
            }
        }
    }

    @Example
    void aNameIsMatchedOnlyAgainstPoliciesWhoseTextItHas() {
        for (String shape : List.of(
                "^tenant#\\.",
                "\\.t#\\.",
                "(?i)^TENANT#\\.",
                "^(tenant#|other#)\\.",
                "\\.a-long-shared-part\\..*\\.t#\\.\\d+$")) {
            PolicyIndex index = new PolicyIndex();
            for (int n = 0; n < 1000; n++) {
                index.put(
                        new Policy("p" + n, NamePattern.of(shape.replace("#", "" + n)), Policy.Scope.ALL, 0, Map.of()));
            }
            String name = "tenant777.a-long-shared-part.x.t777.1";
            List<Policy> tried = new ArrayList<>();

            Policy found = index.first(name, policy -> tried.add(policy) && policy.appliesTo(name, null));

            assertThat(found).as(shape).isSameAs(index.find("p777"));
            assertThat(tried).as(shape).hasSizeLessThan(6);
        }
    }

    private static NamePattern somePattern(Random random) {
        while (true) {
            try {
                return NamePattern.of((random.nextBoolean() ? "^" : "") + someOf(PATTERN_PARTS, 7, random));
            } catch (IllegalArgumentException invalid) {
                // Most are, so draw another.
            }
        }
    }

    private static String someOf(List<String> parts, int most, Random random) {
        return random.ints(1 + random.nextInt(most), 0, parts.size())
                .mapToObj(parts::get)
                .collect(Collectors.joining());
    }
}
