package dev.braidmq.redis.collection;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.MemberOperations;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.redis.connection.Errors;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;

/** The union, intersection or difference of sets and sorted sets. A plain set's members score 1. */
enum SetOperation {
    UNION,
    INTERSECTION,
    DIFFERENCE;

    /** One key can be named any number of times, so the keys' size does not bound the work. */
    private static final long MAX_LOOKS = 1 << 23;

    /** A key to combine, and what its scores are multiplied by. */
    record Source(Keys keys, Bytes key, boolean isPlain, double weight) {
        int size() {
            return members().size(key);
        }

        MemberOperations members() {
            return isPlain ? keys.sets() : keys.sortedSets();
        }

        /** Returns the weighted score of a member that it has. */
        double score(Bytes member) {
            return weight
                    * (isPlain
                            ? 1
                            : Objects.requireNonNull(keys.sortedSets().find(key, member))
                                    .score());
        }
    }

    /** Returns each member's score. Scores are merged from the smallest source on, as sums depend on the order. */
    Map<Bytes, Double> of(List<Source> given, DoubleBinaryOperator merge) {
        List<Source> sources = this == DIFFERENCE
                ? given
                : given.stream().sorted(Comparator.comparingInt(Source::size)).toList();
        long looks = this == UNION
                ? sources.stream().mapToLong(Source::size).sum()
                : (long) sources.get(0).size() * sources.size();
        if (looks > MAX_LOOKS) {
            throw Errors.unforeseen("more than " + MAX_LOOKS + " members would be looked at; combine fewer keys");
        }
        if (this == UNION) {
            Keys keys = sources.get(0).keys;
            keys.requireRoomToHold(sources.stream()
                    .map(Source::key)
                    .distinct()
                    .mapToLong(keys::memoryBytes)
                    .sum());
        }
        Map<Bytes, Double> result = new LinkedHashMap<>();
        for (int i = 0; i < sources.size(); i++) {
            Source source = sources.get(i);
            MemberOperations members = source.members();
            if (i == 0 || this == UNION) {
                members.names(source.key)
                        .forEach(member -> result.merge(member, zeroIfNan(source.score(member)), merge::applyAsDouble));
                continue;
            }
            result.keySet().removeIf(member -> members.contains(source.key, member) == (this == DIFFERENCE));
            if (this == INTERSECTION) {
                result.replaceAll((member, score) -> merge.applyAsDouble(score, source.score(member)));
            }
        }
        return result;
    }

    static double sum(double left, double right) {
        return zeroIfNan(left + right);
    }

    private static double zeroIfNan(double score) {
        return Double.isNaN(score) ? 0 : score;
    }
}
