package dev.braidmq.engine.damage;

import dev.braidmq.engine.delay.DamagedTimers;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Adds up entries without blocking. What a damaged page holds is known only as a total less all the other pages, and that must
 * be of one moment. So it remembers each page's sum, and reads again only the pages whose part has changed meanwhile.
 */
final class EntryTotals {
    /** The totals of some entries. */
    static final class Sum {
        long bodyBytes;

        /** How many are in damaged pages, and so in no other total. */
        long unreadableCount;

        /** Only if timers are counted: how many there are for each {@link DamagedTimers#timerIdOf id}. */
        final Map<Long, Long> timerCounts = new HashMap<>(0);

        void add(Sum other) {
            bodyBytes += other.bodyBytes;
            unreadableCount += other.unreadableCount;
            other.timerCounts.forEach((id, count) -> timerCounts.merge(id, count, Long::sum));
        }
    }

    /** Some offsets within one page. */
    private record Part(Sequence sequence, OffsetSet offsets) {
        String key() {
            return sequence.id() + ": " + offsets;
        }
    }

    private final Task task;
    private final boolean countsTimers;
    private final Map<String, Sum> sums = new HashMap<>();
    private final ArrayDeque<Part> unread = new ArrayDeque<>();
    private long readCount;

    EntryTotals(Task task, boolean countsTimers) {
        this.task = task;
        this.countsTimers = countsTimers;
    }

    /** Whether it has read all that it last found missing. If not, the task will be woken. */
    boolean catchUp() throws IOException {
        for (; !unread.isEmpty(); unread.remove()) {
            if (readCount >= 4L * Slice.MAX_LOOKS) {
                task.postpone();
            } else if (read(unread.element())) {
                continue;
            }
            readCount = 0;
            return false;
        }
        return true;
    }

    /** Returns the totals of some kept offsets, or null after arranging for the task to be woken. */
    @Nullable
    Sum of(Sequence sequence, OffsetSet offsets) throws IOException {
        List<String> keys = new ArrayList<>();
        for (long from = offsets.nextPresent(0); from < sequence.endOffset(); ) {
            long to = sequence.pageOf(from).endOffset();
            Part part = new Part(sequence, within(offsets, from, to));
            keys.add(part.key());
            if (!sums.containsKey(part.key())) {
                unread.add(part);
            }
            from = offsets.nextPresent(to);
        }
        if (!catchUp()) {
            return null;
        }
        Sum total = new Sum();
        keys.forEach(key -> total.add(Objects.requireNonNull(sums.get(key))));
        return total;
    }

    /** Returns those of some offsets that lie in a range. */
    static OffsetSet within(OffsetSet offsets, long from, long to) {
        OffsetSet part = new OffsetSet();
        for (long start = offsets.nextPresent(from); start < to; ) {
            long end = Math.min(offsets.nextAbsent(start), to);
            part.add(start, end);
            start = offsets.nextPresent(end);
        }
        return part;
    }

    /** Returns false if it must wait for the disk. A part that has lost an entry meanwhile is not wanted any more. */
    private boolean read(Part part) throws IOException {
        Sum sum = new Sum();
        try {
            for (long at = part.offsets.nextPresent(0); at != Long.MAX_VALUE; at = part.offsets.nextPresent(at + 1)) {
                if (!part.sequence.isListed() || part.sequence.nextKept(at) != at) {
                    return true;
                }
                Entry entry = task.readerOf(part.sequence).entry(at);
                if (entry == null) {
                    return false;
                }
                readCount++;
                sum.bodyBytes += entry.bodyBytes();
                if (countsTimers) {
                    sum.timerCounts.merge(DamagedTimers.timerIdOf(entry), 1L, Long::sum);
                }
            }
        } catch (DamageException reported) {
            sum = new Sum();
            sum.unreadableCount = part.offsets.size();
        }
        sums.put(part.key(), sum);
        return true;
    }
}
