package dev.braidmq.engine.delay;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the timers that lead nowhere out of their buckets, so that their messages' space comes back before they are due.
 *
 * <p>A bucket mixes the timers of all destinations, so a sweep reads entries until it has found as many as have been
 * abandoned. It rests afterwards in proportion, so that deleting in a loop does not keep the engine sweeping.
 */
final class TimerSweeper extends Task {
    private static final Logger LOG = LoggerFactory.getLogger(TimerSweeper.class);

    /** How often it looks while there are timers. Any record may abandon some, and records wake nobody. */
    private static final long POLL_MILLIS = 1000;

    /** A slice takes about a millisecond. */
    private static final long REST_MILLIS_PER_SLICE = 10;

    private final Recorder recorder;
    private final DelayTable table;
    private final ArrayDeque<Timers.Bucket> buckets = new ArrayDeque<>();
    private @Nullable SequenceReader reader;
    private long offset;
    private long entriesRead;

    /** What {@link DelayTable#abandonments} was when the last sweep began. */
    private long sweptAbandonments = -1;

    TimerSweeper(Scheduler scheduler, Recorder recorder, DelayTable table) {
        super(scheduler);
        this.recorder = recorder;
        this.table = table;
    }

    /** Hears that there are timers. */
    void watch() {
        if (entriesRead == 0) {
            wakeAfter(POLL_MILLIS);
        }
    }

    @Override
    protected void run() {
        if (buckets.isEmpty()) {
            entriesRead = 0;
            if (sweptAbandonments != table.abandonments() && table.abandoned().count() > 0) {
                sweptAbandonments = table.abandonments();
                buckets.addAll(table.timers.buckets());
            }
        }
        if (!buckets.isEmpty() && !(beginStep() && sweepSlice(buckets.element()))) {
            return;
        }
        if (!buckets.isEmpty() && table.abandoned().count() > 0) {
            postpone();
            return;
        }
        buckets.clear();
        leaveBucket();
        if (table.size() > 0) {
            wakeAfter(POLL_MILLIS + entriesRead / Slice.MAX_LOOKS * REST_MILLIS_PER_SLICE);
        } else {
            entriesRead = 0;
        }
    }

    /** Returns false if it must wait for the disk. */
    private boolean sweepSlice(Timers.Bucket bucket) {
        Sequence sequence = bucket.sequence();
        reader = reader != null ? reader : newReader(sequence);
        OffsetSet dropped = new OffsetSet();
        long droppedBytes = 0;
        boolean isLoaded = true;
        for (int read = 0; read < Slice.MAX_LOOKS && isLoaded; read++) {
            offset = sequence.nextKept(offset);
            if (offset >= sequence.endOffset()) {
                buckets.remove();
                leaveBucket();
                break;
            }
            try {
                Entry entry = reader.entry(offset);
                isLoaded = entry != null;
                if (entry != null && table.targetOf(Timers.targetOf(entry.tag())) == null) {
                    dropped.add(offset);
                    droppedBytes += entry.bodyBytes();
                }
                offset += isLoaded ? 1 : 0;
                entriesRead++;
            } catch (IOException e) {
                // The store has reported it. Only damage would be there again at the next sweep.
                LOG.debug("A page of timers cannot be swept", e);
                offset = sequence.pageOf(offset).endOffset();
                sweptAbandonments = e instanceof DamageException ? sweptAbandonments : -1;
            }
        }
        if (!dropped.isEmpty()) {
            recorder.record(new DelayChanges.TimersDropped(table, bucket, dropped, droppedBytes));
        }
        return isLoaded;
    }

    private void leaveBucket() {
        reader = null;
        offset = 0;
    }
}
