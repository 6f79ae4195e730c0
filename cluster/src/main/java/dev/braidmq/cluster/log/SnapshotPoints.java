package dev.braidmq.cluster.log;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.function.Predicate;

/** Marks along the part of Ratis's log that is kept, since a checkpoint knows only its address. Thread-safe. */
public final class SnapshotPoints {
    private static final int SPACING_BYTES = 1 << 20;
    private static final int SPACING_ENTRIES = 200;

    private final ArrayDeque<SnapshotPoint> points = new ArrayDeque<>();

    public SnapshotPoints(SnapshotPoint first) {
        points.add(first);
    }

    /** Keeps a mark if it is far enough beyond the last. */
    public synchronized void offer(SnapshotPoint point) {
        SnapshotPoint last = points.getLast();
        boolean isFar = point.address() - last.address() >= SPACING_BYTES
                || point.index() - last.index() >= SPACING_ENTRIES
                || point.entryId().term() > last.entryId().term();
        if (isFar && point.index() > last.index()) {
            points.add(point);
        }
    }

    /** Returns the last mark before any that fails a test, or else the first. */
    public synchronized SnapshotPoint lastWhere(Predicate<SnapshotPoint> test) {
        SnapshotPoint found = points.getFirst();
        for (Iterator<SnapshotPoint> all = points.iterator(); all.hasNext(); ) {
            SnapshotPoint next = all.next();
            if (!test.test(next)) {
                break;
            }
            found = next;
        }
        return found;
    }

    public SnapshotPoint atOrBelow(long address) {
        return lastWhere(point -> point.address() <= address);
    }

    public synchronized void forgetBefore(SnapshotPoint point) {
        while (points.getFirst().index() < point.index()) {
            points.removeFirst();
        }
    }
}
