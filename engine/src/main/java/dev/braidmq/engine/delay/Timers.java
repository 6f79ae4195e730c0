package dev.braidmq.engine.delay;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Durable timers, as a hierarchy of buckets that are each a sequence. An entry's deadline is when it is due, and its
 * tag says where it then goes.
 *
 * <p>A bucket of level 0 spans 16 ms and fires whole once it has ended, so nothing is ever sorted or early. Each
 * level above spans 64 times more, and is dealt out to the levels below one span before it starts. So there are few
 * buckets, however many timers there are. A timer joins a bucket for as long as that exists, and cannot overtake.
 *
 * <p>The timers that are due but must wait for disk space have a bucket for each exchange, on a level of their own.
 */
@Durable
final class Timers {

    static final int LEVELS = 7;

    /** The level of those that wait for disk space, whose slots have a timer id in place of a time. */
    static final int WAITING_LEVEL = LEVELS;

    private static final int FINEST_BITS = 4;
    private static final int LEVEL_BITS = 6;

    /** Which bucket: its level, and the first millisecond of its span. */
    record Slot(int level, long startMillis) {
        static Slot of(int level, long dueMillis) {
            return new Slot(level, dueMillis & -spanMillis(level));
        }

        static Slot waitingFor(long timerId) {
            return new Slot(WAITING_LEVEL, timerId);
        }

        boolean isWaiting() {
            return level == WAITING_LEVEL;
        }

        /** Returns when the bucket is fired or dealt out. */
        long actionMillis() {
            return level == 0 ? startMillis + spanMillis(0) : startMillis - spanMillis(level);
        }
    }

    record Bucket(long id, Slot slot, Sequence sequence) {}

    private final Index index;
    private final List<TreeMap<Long, Bucket>> levels = new ArrayList<>();
    private final List<TreeMap<Long, Bucket>> timedLevels;

    Timers(Index index) {
        this.index = index;
        while (levels.size() <= WAITING_LEVEL) {
            levels.add(new TreeMap<>());
        }
        this.timedLevels = levels.subList(0, LEVELS);
    }

    /**
     * Makes a tag of the id of an exchange, topic or channel, and of a detail: for a topic the partition, and for a
     * channel how often the message has come back.
     */
    static long tagOf(long targetId, int detail) {
        return targetId << Character.SIZE | Math.min(detail, Character.MAX_VALUE);
    }

    static long targetOf(long tag) {
        return tag >>> Character.SIZE;
    }

    static int detailOf(long tag) {
        return (char) tag;
    }

    private static long spanMillis(int level) {
        return 1L << (FINEST_BITS + LEVEL_BITS * level);
    }

    /** Returns the slot, below a level, that a timer belongs in now. */
    Slot slotFor(long dueMillis, long nowMillis, int belowLevel) {
        for (int level = belowLevel - 1; level > 0; level--) {
            Slot slot = Slot.of(level, dueMillis);
            if (slot.actionMillis() > nowMillis || find(slot) != null) {
                return slot;
            }
        }
        return Slot.of(0, dueMillis);
    }

    @Nullable
    Bucket find(Slot slot) {
        return levels.get(slot.level).get(slot.startMillis);
    }

    /** Returns the bucket to work on now: of those whose time has come, the one whose timers are due first. */
    @Nullable
    Bucket mostUrgent(long nowMillis, Predicate<Bucket> hasWork) {
        Bucket urgent = null;
        for (TreeMap<Long, Bucket> level : timedLevels) {
            Bucket first = firstOf(level, hasWork);
            if (first != null
                    && first.slot.actionMillis() <= nowMillis
                    && (urgent == null || first.slot.startMillis <= urgent.slot.startMillis)) {
                urgent = first;
            }
        }
        return urgent;
    }

    /** Returns when there is next something to do, or Long.MAX_VALUE. */
    long nextActionMillis(Predicate<Bucket> hasWork) {
        return timedLevels.stream()
                .map(level -> firstOf(level, hasWork))
                .filter(Objects::nonNull)
                .mapToLong(bucket -> bucket.slot.actionMillis())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private static @Nullable Bucket firstOf(NavigableMap<Long, Bucket> level, Predicate<Bucket> test) {
        Map.Entry<Long, Bucket> first = level.firstEntry();
        while (first != null && !test.test(first.getValue())) {
            first = level.higherEntry(first.getKey());
        }
        return first == null ? null : first.getValue();
    }

    /** Returns the bucket that follows a slot: by their starts, and of equals the coarser first. Those that wait for space come last. */
    @Nullable
    Bucket after(Slot slot) {
        Bucket timed = slot.isWaiting() ? null : timedAfter(slot);
        Map.Entry<Long, Bucket> waiting =
                levels.get(WAITING_LEVEL).higherEntry(slot.isWaiting() ? slot.startMillis : -1);
        return timed != null || waiting == null ? timed : waiting.getValue();
    }

    private @Nullable Bucket timedAfter(Slot slot) {
        Bucket first = null;
        for (int level = 0; level < LEVELS; level++) {
            Map.Entry<Long, Bucket> next =
                    levels.get(level).ceilingEntry(slot.startMillis + (level < slot.level ? 0 : 1));
            if (next != null && (first == null || next.getKey() <= first.slot.startMillis)) {
                first = next.getValue();
            }
        }
        return first;
    }

    Collection<Bucket> waitingBuckets() {
        return levels.get(WAITING_LEVEL).values();
    }

    List<Bucket> buckets() {
        return levels.stream().flatMap(level -> level.values().stream()).toList();
    }

    @Applies
    void add(long id, Slot slot) {
        levels.get(slot.level).put(slot.startMillis, new Bucket(id, slot, index.open(id << Mailbox.LANE_BITS)));
    }

    @Applies
    void removeIfEmpty(Bucket bucket) {
        if (bucket.sequence.size() == 0) {
            levels.get(bucket.slot.level).remove(bucket.slot.startMillis);
            index.delete(bucket.sequence);
        }
    }
}
