package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;

/** Changes to the durable timers. */
final class TimerChanges {
    private TimerChanges() {}

    record BucketAdded(long id, Timers.Slot slot) implements Change {
        static BucketAdded read(FieldReader in, State state) {
            return new BucketAdded(in.number(), readSlot(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeSlot(out.number(id), slot);
        }

        @Override
        public void applyTo(State state) {
            state.useId(id);
            state.timers.add(id, slot);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.BUCKET_ADDED;
        }
    }

    record TimerSet(Timers.Bucket bucket, long offset, Entry entry) implements Change {
        static TimerSet read(FieldReader in, State state) {
            return new TimerSet(readBucket(in, state), in.number(), Entry.read(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(writeSlot(out, bucket.slot()).number(offset));
        }

        @Override
        public void applyTo(State state) {
            bucket.sequence().appendUnordered(offset, entry);
            count(state, entry.tag(), 1);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.TIMER_SET;
        }
    }

    /** A timer left its bucket, in the batch that routed its message or set it in a finer bucket. */
    record TimerTaken(Timers.Bucket bucket, long offset, int bodyBytes, long tag) implements Change {
        static TimerTaken read(FieldReader in, State state) {
            return new TimerTaken(readBucket(in, state), in.number(), in.integer(), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeSlot(out, bucket.slot()).number(offset).number(bodyBytes).number(tag);
        }

        @Override
        public void applyTo(State state) {
            bucket.sequence().release(OffsetSet.of(offset, offset + 1), bodyBytes);
            state.timers.removeIfEmpty(bucket);
            count(state, tag, -1);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.TIMER_TAKEN;
        }
    }

    /** In a checkpoint, how many timers are a destination's. */
    record DelaysCounted(Destination target, long count) implements Change {
        static DelaysCounted read(FieldReader in, State state) {
            return new DelaysCounted(state.require(in.number(), Destination.class), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(target.id).number(count);
        }

        @Override
        public void applyTo(State state) {
            target.delayedCount = count;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.DELAYS_COUNTED;
        }
    }

    private static void count(State state, long tag, int change) {
        Destination target = state.timerTarget(Timers.targetOf(tag));
        if (target != null) {
            target.delayedCount += change;
            if (target.delayedCount == 0) {
                state.orphanedDelays.forget(target.id);
            }
        }
    }

    private static FieldWriter writeSlot(FieldWriter out, Timers.Slot slot) {
        return out.number(slot.level()).number(slot.startMillis());
    }

    private static Timers.Slot readSlot(FieldReader in) {
        int level = in.integer();
        if (level >= Timers.LEVELS) {
            throw new IllegalArgumentException("there is no timer level " + level);
        }
        return new Timers.Slot(level, in.number());
    }

    private static Timers.Bucket readBucket(FieldReader in, State state) {
        Timers.Slot slot = readSlot(in);
        Timers.Bucket bucket = state.timers.find(slot);
        if (bucket == null) {
            throw new IllegalArgumentException("there is no timer bucket " + slot);
        }
        return bucket;
    }
}
