package dev.braidmq.engine.delay;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.PendingRead;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Finds one timer and takes it out of its bucket, by the record that firing it would use. So exactly one of the two happens.
 *
 * <p>The timer is where it was first set, or else in the bucket for its time on a finer level. Timers only move down, so a
 * search that goes the same way cannot miss one that moves meanwhile.
 */
final class RecallSearch implements PendingRead.Step<Recall> {
    private final Recorder recorder;
    private final DelayTable table;
    private final Mailbox target;
    private final RecallHandle handle;
    private int level;
    private Timers.@Nullable Bucket searched;
    private long offset;

    RecallSearch(Recorder recorder, DelayTable table, Mailbox target, RecallHandle handle) {
        this.recorder = recorder;
        this.table = table;
        this.target = target;
        this.handle = handle;
        this.level = handle.level();
    }

    @Override
    public @Nullable Recall attempt(Task pending) throws IOException {
        for (Slice slice = Slice.counted(); level >= 0; slice.spend(Slice.LOOK)) {
            if (slice.isOver()) {
                pending.postpone();
                return null;
            }
            Timers.Bucket bucket = table.timers.find(Timers.Slot.of(level, handle.dueMillis()));
            if (bucket == null || !moveToNextIn(bucket)) {
                level--;
                continue;
            }
            Entry timer = pending.readerOf(bucket.sequence()).entry(offset);
            if (timer == null) {
                return null;
            }
            if (handle.names(timer) && target.equals(table.destinationOf(timer))) {
                recorder.record(new DelayChanges.TimerTaken(table, bucket, offset, timer.bodyBytes(), timer.tag()));
                return Recall.RECALLED;
            }
            offset++;
        }
        return pending.nowMillis() < handle.dueMillis() ? Recall.NOT_WAITING : Recall.TOO_LATE;
    }

    /** Returns false if a bucket has no more places where the timer could be. */
    private boolean moveToNextIn(Timers.Bucket bucket) {
        boolean isFirstBucket = level == handle.level();
        if (!bucket.equals(searched)) {
            searched = bucket;
            offset = isFirstBucket ? handle.offset() : 0;
        }
        offset = bucket.sequence().nextKept(offset);
        return offset < bucket.sequence().endOffset() && (!isFirstBucket || offset == handle.offset());
    }
}
