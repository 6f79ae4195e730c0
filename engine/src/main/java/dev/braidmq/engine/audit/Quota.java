package dev.braidmq.engine.audit;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/**
 * Decides which lines of one action are written in a minute, and counts the rest by their source. Each source has the
 * action's limit, and all together have five times that. Beyond it a source still gets its first few lines, so that
 * others' floods do not hide it.
 */
final class Quota {

    /** A user or, before a login, a host. Both are empty for all those that came when there were too many to tell apart. */
    record Source(String user, boolean isBearer, String host) {
        static final Source OTHERS = new Source("", false, "");

        static Source of(Actor actor) {
            return new Source(actor.user, actor.isBearer, actor.user.isEmpty() ? actor.origin.host() : "");
        }
    }

    static final int PERIOD_MILLIS = 60_000;
    static final int MAX_SOURCES = 256;
    static final int FIRST_LINES = 3;
    static final int SHARES = 5;

    private static final class Count {
        int written;
        long leftOut;
    }

    private final int linesOfOne;
    private final Map<Source, Count> counts = new LinkedHashMap<>();
    private long periodEndMillis;
    private int written;

    Quota(int linesOfOne) {
        this.linesOfOne = linesOfOne;
    }

    /** Counts a line, and says whether it may be written. */
    boolean admits(Source source, long uptimeMillis) {
        if (uptimeMillis >= periodEndMillis) {
            periodEndMillis = uptimeMillis + PERIOD_MILLIS;
            written = 0;
            counts.values().removeIf(count -> count.leftOut == 0);
            counts.values().forEach(count -> count.written = 0);
        }
        boolean isToldApart = counts.size() < MAX_SOURCES || counts.containsKey(source);
        Count count = counts.computeIfAbsent(isToldApart ? source : Source.OTHERS, absent -> new Count());
        if (count.written < FIRST_LINES || (count.written < linesOfOne && written < SHARES * linesOfOne)) {
            count.written++;
            written++;
            return true;
        }
        count.leftOut++;
        return false;
    }

    /** Hands over how many lines of each source were left out since the last call. */
    void takeLeftOut(ObjLongConsumer<Source> taker) {
        counts.forEach((source, count) -> {
            if (count.leftOut > 0) {
                taker.accept(source, count.leftOut);
                count.leftOut = 0;
            }
        });
    }
}
