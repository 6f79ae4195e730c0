package dev.braidmq.engine.policy;

import dev.braidmq.engine.pattern.Literals;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueType;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Some policies of one kind, filed under the {@link Literals} of their patterns. A name is matched only against those whose text it
 * contains, and those that have none.
 */
public final class PolicyIndex {
    private static final int HASH_FACTOR = 0x01000193;

    /** The hashes that it is filed under. Two texts with the same hash only cost a look at one more policy. */
    private record Filed(Policy policy, List<Integer> hashes) {}

    private final Map<String, Filed> byName = new TreeMap<>();
    private final Map<Integer, Set<Policy>> byHash = new HashMap<>();
    private final Set<Policy> unfiled = new TreeSet<>(Policy.PRECEDENCE);

    /** The lengths of all the texts that anything has been filed under. */
    private final BitSet lengths = new BitSet();

    /** Returns them in the order of their names. */
    public List<Policy> all() {
        return byName.values().stream().map(Filed::policy).toList();
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    public @Nullable Policy find(String name) {
        Filed filed = byName.get(name);
        return filed == null ? null : filed.policy;
    }

    /** Files a policy under whichever of its texts the fewest others are under, so that a shared one does no harm. */
    public void put(Policy policy) {
        remove(policy.name());
        List<String> texts = policy.pattern().literals().required().stream()
                .min(Comparator.comparingLong(this::crowdingOf).thenComparingInt(anyOf -> -Literals.shortest(anyOf)))
                .orElse(List.of());
        List<Integer> hashes =
                texts.stream().map(PolicyIndex::hashOf).distinct().toList();
        texts.forEach(text -> lengths.set(text.length()));
        hashes.forEach(hash -> byHash.computeIfAbsent(hash, absent -> new TreeSet<>(Policy.PRECEDENCE))
                .add(policy));
        if (texts.isEmpty()) {
            unfiled.add(policy);
        }
        byName.put(policy.name(), new Filed(policy, hashes));
    }

    public void remove(String name) {
        Filed filed = byName.remove(name);
        if (filed != null) {
            unfiled.remove(filed.policy);
            filed.hashes.forEach(hash -> byHash.computeIfPresent(
                    hash, (key, same) -> same.remove(filed.policy) && same.isEmpty() ? null : same));
        }
    }

    /** Returns the one in force on a queue of a type or, given no type, on an exchange. */
    public @Nullable Policy inForce(String name, @Nullable QueueType type) {
        return first(name, policy -> policy.appliesTo(name, type));
    }

    /** Returns the policy that precedes all others which may match a name and pass a test. */
    public @Nullable Policy first(String name, Predicate<Policy> test) {
        Policy best = null;
        String lowerCase = byHash.isEmpty() ? "" : name.toLowerCase(Locale.ROOT);
        Set<Integer> seen = new HashSet<>();
        for (int from = 0; from < lowerCase.length(); from++) {
            int hash = 0;
            for (int to = from; to < Math.min(lowerCase.length(), from + lengths.length() - 1); to++) {
                hash = hash * HASH_FACTOR + lowerCase.charAt(to);
                Set<Policy> filed = lengths.get(to + 1 - from) ? byHash.get(hash) : null;
                if (filed != null && seen.add(hash)) {
                    best = firstBefore(best, filed, test);
                }
            }
        }
        return firstBefore(best, unfiled, test);
    }

    private static @Nullable Policy firstBefore(@Nullable Policy best, Set<Policy> others, Predicate<Policy> test) {
        for (Policy other : others) {
            if (best != null && Policy.PRECEDENCE.compare(best, other) <= 0) {
                break;
            } else if (test.test(other)) {
                return other;
            }
        }
        return best;
    }

    private long crowdingOf(List<String> texts) {
        return texts.stream()
                .mapToLong(text -> byHash.getOrDefault(hashOf(text), Set.of()).size())
                .sum();
    }

    private static int hashOf(String text) {
        return text.chars().reduce(0, (hash, next) -> hash * HASH_FACTOR + next);
    }
}
