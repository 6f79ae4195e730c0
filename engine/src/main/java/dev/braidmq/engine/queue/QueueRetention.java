package dev.braidmq.engine.queue;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets go of the messages that a queue has finished once they are older than its retention. */
public final class QueueRetention extends Task {

    private static final Logger LOG = LoggerFactory.getLogger(QueueRetention.class);

    /** It is never exact, so that a busy queue is trimmed in large steps. */
    static final long PERIOD_MILLIS = 1000;

    private final Recorder recorder;
    private final Queue queue;

    private boolean suspended;

    QueueRetention(Scheduler scheduler, Recorder recorder, Queue queue) {
        super(scheduler);
        this.recorder = recorder;
        this.queue = queue;
    }

    /** Lets go of nothing until {@link #resume}, for a replay's sake. Returns false if it is suspended already. */
    public boolean suspend() {
        boolean wasRunning = !suspended;
        suspended = true;
        return wasRunning;
    }

    public void resume() {
        suspended = false;
    }

    boolean isIdle() {
        return !suspended && !isScheduled() && !hasAlarm() && !queue.retainsAny();
    }

    /** Has the queue looked at soon. */
    void review() {
        wakeAfter(PERIOD_MILLIS);
    }

    @Override
    protected void run() {
        try {
            for (int i = 0; !queue.isDeleted() && i < queue.cursors().size() && beginStep(); i++) {
                if (suspended) {
                    wakeAfter(PERIOD_MILLIS);
                } else {
                    trim(queue.cursors().get(i));
                }
            }
        } catch (IOException e) {
            // The store has reported it.
            LOG.debug("Retention waits at a page that cannot be read", e);
            wakeAfter(RETRY_MILLIS);
        }
    }

    private void trim(Cursor cursor) throws IOException {
        SequenceReader reader = readerOf(cursor.sequence());
        OffsetSet old = new OffsetSet();
        long oldBytes = 0;
        for (long offset = cursor.nextSettled(0); offset != Long.MAX_VALUE; offset = cursor.nextSettled(offset + 1)) {
            Entry entry;
            try {
                entry = reader.entry(offset);
            } catch (DamageException reported) {
                wakeAfter(RETRY_MILLIS);
                offset = cursor.sequence().pageOf(offset).endOffset() - 1;
                continue;
            }
            if (entry == null) {
                break;
            }
            long expiryMillis = entry.timeMillis() + queue.settings().retentionMillis();
            if (expiryMillis > nowMillis()) {
                wakeAt(Math.max(expiryMillis, nowMillis() + PERIOD_MILLIS));
                break;
            }
            if (old.size() == Slice.MAX_LOOKS) {
                postpone();
                break;
            }
            old.add(offset);
            oldBytes += entry.bodyBytes();
        }
        if (!old.isEmpty()) {
            recorder.record(new CursorChanges.Forgotten(cursor, old, oldBytes));
        }
    }
}
