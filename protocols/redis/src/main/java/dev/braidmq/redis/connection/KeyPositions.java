package dev.braidmq.redis.connection;

import dev.braidmq.redis.wire.Numbers;
import java.util.ArrayList;
import java.util.List;

/**
 * Which of a request's arguments are keys: a range, and then any whose places depend on other arguments.
 *
 * @param last counted from the end if negative
 * @param countAt the argument that says how many keys follow it, or 0
 * @param afterStreams whether the first half of what follows the word STREAMS are keys
 */
public record KeyPositions(int first, int last, int step, int countAt, boolean afterStreams) {
    public static final KeyPositions NONE = range(0, 0, 0);
    public static final KeyPositions ONE = range(1, 1, 1);
    public static final KeyPositions TWO = range(1, 2, 1);
    public static final KeyPositions ALL = range(1, -1, 1);
    public static final KeyPositions ALL_BUT_LAST = range(1, -2, 1);
    public static final KeyPositions AFTER_SUBCOMMAND = range(2, 2, 1);
    public static final KeyPositions ONE_THEN_COUNTED = new KeyPositions(1, 1, 1, 2, false);
    public static final KeyPositions STREAMS = new KeyPositions(0, 0, 0, 0, true);

    public static KeyPositions range(int first, int last, int step) {
        return new KeyPositions(first, last, step, 0, false);
    }

    public static KeyPositions counted(int countAt) {
        return new KeyPositions(0, 0, 0, countAt, false);
    }

    public boolean areMovable() {
        return countAt > 0 || afterStreams;
    }

    /** Returns the keys of a request of the right arity. One that is otherwise malformed gives what can be found. */
    public List<byte[]> find(byte[][] request) {
        List<byte[]> keys = new ArrayList<>();
        int end = last < 0 ? request.length + last : last;
        for (int i = first; first > 0 && i <= end; i += step) {
            keys.add(request[i]);
        }
        int start = request.length;
        double count = 0;
        if (countAt > 0) {
            start = countAt + 1;
            count = Numbers.parseDouble(request[countAt]);
        }
        for (int i = 1; afterStreams && i < start; i++) {
            if (Call.spells(request[i], "streams")) {
                start = i + 1;
                count = (request.length - start) >> 1;
            }
        }
        for (int i = start; i < request.length && i - start < count; i++) {
            keys.add(request[i]);
        }
        return keys;
    }
}
