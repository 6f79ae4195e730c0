package dev.braidmq.engine.keyspace.state;

import java.util.List;
import java.util.function.Predicate;

/** Binary search. */
public final class BinarySearch {
    private BinarySearch() {}

    /** Counts the items that pass a test, all of which come before those that fail it. */
    public static <T> int countLeading(List<T> items, Predicate<T> test) {
        int low = 0;
        for (int high = items.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (test.test(items.get(middle))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
