package dev.braidmq.engine.delay;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the timers of all destinations without taking any: bucket by bucket, from the earliest, and the coarser of
 * two that start together first. A timer is only ever moved to a bucket that comes later in that order, so one that waits
 * throughout is never missed, though it may be met again.
 */
public final class TimerScan {
    private static final Pattern POSITION = Pattern.compile("(\\d{1,18}):(\\d):(\\d{1,18}):(\\d{1,18})");

    private final Store store;
    private final Timers timers;
    private final Runnable onLoaded;

    private Timers.Slot slot = new Timers.Slot(Timers.LEVELS - 1, 0);

    /** A slot's bucket goes when it is empty, and another may take its place. */
    private long bucketId;

    private long offset;
    private @Nullable Sequence sequence;
    private @Nullable SequenceReader reader;

    public TimerScan(Store store, DelayTable table, Runnable onLoaded) {
        this.store = store;
        this.timers = table.timers;
        this.onLoaded = onLoaded;
    }

    /** Returns where it is, for {@link #goTo}. */
    public String position() {
        return slot.startMillis() + ":" + slot.level() + ":" + bucketId + ":" + offset;
    }

    public void goTo(String position) {
        Matcher parts = POSITION.matcher(position);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > Timers.WAITING_LEVEL) {
            throw Refusal.precondition("'" + position + "' is no position; pass the one that the last page gave");
        }
        slot = new Timers.Slot(Integer.parseInt(parts.group(2)), Long.parseLong(parts.group(1)));
        bucketId = Long.parseLong(parts.group(3));
        offset = Long.parseLong(parts.group(4));
    }

    /** Moves to the first timer that it has not passed, and returns whether there is one. */
    public boolean findNext() {
        Timers.Bucket bucket = timers.find(slot);
        while (bucket == null || !enter(bucket)) {
            bucket = timers.after(slot);
            if (bucket == null) {
                return false;
            }
        }
        return true;
    }

    /** Returns the timer that it has just found, or null while that is being loaded. */
    public @Nullable Entry timer() throws IOException {
        return Objects.requireNonNull(reader).entry(offset);
    }

    /** Returns the blob of that timer, or null likewise. */
    public SequenceReader.@Nullable Item item(Entry timer) throws IOException {
        return Objects.requireNonNull(reader).item(offset, timer);
    }

    public void pass() {
        offset++;
    }

    /** Passes all the timers of the page that it is at. */
    public void passPage() {
        offset = Objects.requireNonNull(sequence).pageOf(offset).endOffset();
    }

    /** Returns whether the bucket has a timer that has not been passed. */
    private boolean enter(Timers.Bucket bucket) {
        if (!bucket.sequence().equals(sequence)) {
            sequence = bucket.sequence();
            reader = store.reader(sequence, onLoaded);
        }
        offset = bucket.sequence().nextKept(bucket.id() == bucketId ? offset : 0);
        slot = bucket.slot();
        bucketId = bucket.id();
        return offset < bucket.sequence().endOffset();
    }
}
