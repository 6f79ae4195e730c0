package dev.braidmq.engine.keyspace.data;

import java.util.function.Consumer;
import java.util.function.Predicate;

/** The members of a sorted set in order. Ranks count from 0 at the lowest score. */
public interface Ranking {
    /** Counts the members that pass a test, all of which come before those that fail it. */
    int countLeading(Predicate<Scored> test);

    /** Counts the members that come before one, which need not be there. */
    int countBefore(Scored scored);

    /** Visits the members from one rank up to another, as far as there are any. */
    void visit(int from, int to, Consumer<Scored> visitor);
}
