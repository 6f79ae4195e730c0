package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows retention through a topic's {@link KeyIndex}, a bucket at a time. */
final class KeyTrimmer extends Task {

    private static final Logger LOG = LoggerFactory.getLogger(KeyTrimmer.class);

    /** A round reads a page of every bucket, so it is not done for each message that goes. */
    private static final long REST_MILLIS = 5000;

    private final Recorder recorder;
    private final Topic topic;
    private int bucket;
    private @Nullable SequenceReader reader;
    private boolean wanted;

    KeyTrimmer(Scheduler scheduler, Recorder recorder, Topic topic) {
        super(scheduler);
        this.recorder = recorder;
        this.topic = topic;
    }

    /** Hears that messages may have gone. */
    void request() {
        wanted = true;
        wakeAfter(REST_MILLIS);
    }

    @Override
    protected void run() {
        if (bucket == 0) {
            wanted = false;
        }
        for (; bucket < KeyIndex.BUCKETS; bucket++, reader = null) {
            try {
                if (topic.isDeleted() || !beginStep() || !trim()) {
                    return;
                }
            } catch (IOException e) {
                // The store has reported it. What cannot be read stays until it is given up.
                LOG.debug("A bucket of keys waits at a page that cannot be read", e);
                wanted = true;
            }
        }
        bucket = 0;
        if (wanted) {
            request();
        }
    }

    /** Returns whether the bucket is done. If it is not, this task will be run again. */
    private boolean trim() throws IOException {
        Sequence sequence = topic.keys().bucket(bucket);
        if (sequence == null) {
            return true;
        }
        if (reader == null) {
            reader = newReader(sequence);
        }
        long first = sequence.nextKept(0);
        long offset = first;
        boolean done = true;
        for (; offset < sequence.endOffset(); offset = sequence.nextKept(offset + 1)) {
            if (offset - first >= Slice.MAX_LOOKS) {
                postpone();
                done = false;
                break;
            }
            Entry entry = reader.entry(offset);
            if (entry == null || topic.keys().isLive(entry)) {
                done = entry != null;
                break;
            }
        }
        if (offset > first) {
            recorder.record(new LookupChanges.KeysTrimmed(topic, bucket, offset));
        }
        return done;
    }
}
