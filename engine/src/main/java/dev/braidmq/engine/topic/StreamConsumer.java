package dev.braidmq.engine.topic;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's place in a topic. It reads each partition in order, and takes them in turn between fences. Volatile.
 */
final class StreamConsumer extends Task {

    private static final String OFFSET = "x-stream-offset";
    private static final String PARTITION = "x-stream-partition";
    private static final long UNKNOWN = -1;

    /** A filter takes the longer, the more properties a message has. */
    private static final int PROPERTY_BYTES_A_LOOK = 16;

    private enum Step {
        ADVANCED,
        AT_END,
        LOADING
    }

    private final class Reading {
        final int lane;
        final Sequence partition;
        final SequenceReader reader;

        /** The next offset, or unknown while that of {@link #fromMillis} is being looked up. */
        long offset = UNKNOWN;

        Reading(int lane) {
            this.lane = lane;
            this.partition = topic.partition(lane);
            this.reader = newReader(partition);
        }
    }

    private final MessageBlobs blobs;
    private final Topic topic;
    private final Subscription subscription;
    private final BodyReader bodies;
    private final List<Reading> readings = new ArrayList<>();
    private final boolean readsAll;
    private final @Nullable StreamFilter filter;
    private final FenceCursor fences;
    private long fromMillis;
    private int turn;
    private boolean isAskedIfCaughtUp;

    /** Refuses a subscription whose arguments name no place to start. */
    StreamConsumer(Scheduler scheduler, MessageBlobs blobs, Topic topic, Subscription subscription) {
        super(scheduler);
        this.blobs = blobs;
        this.topic = topic;
        this.subscription = subscription;
        this.bodies = blobs.bodyReader(this::wake);
        this.filter = StreamFilter.of(subscription.options().arguments(), topic);
        Value partition = subscription.options().arguments().get(PARTITION);
        this.readsAll = partition == null;
        this.fences = new FenceCursor(
                topic,
                lane -> Math.max(readings.get(lane).offset, topic.spreadCopies().end(lane)));
        for (int lane = 0; lane < topic.partitionCount(); lane++) {
            if (partition == null || partition.equals(new Value.Whole(lane))) {
                readings.add(new Reading(lane));
            }
        }
        if (readings.isEmpty()) {
            throw invalid(PARTITION, "expected a number below " + topic.partitionCount());
        }
        start(subscription.options().arguments().get(OFFSET));
    }

    private void start(@Nullable Value from) {
        String word = from == null ? "next" : from instanceof Value.Chars chars ? chars.value() : "";
        if (from instanceof Value.Whole whole && whole.value() >= 0) {
            if (readings.size() > 1) {
                throw invalid(OFFSET, "each partition has its own offsets; choose one with " + PARTITION);
            }
            readings.get(0).offset =
                    Math.min(whole.value(), readings.get(0).partition.endOffset());
        } else if (from instanceof Value.Time time) {
            fromMillis = Math.max(0, Math.min(time.epochSeconds(), Long.MAX_VALUE / 1000)) * 1000;
        } else if (from != null && Durations.isAge(from)) {
            fromMillis = nowMillis() - Durations.ageMillis(from);
        } else if (word.equals("first")) {
            readings.forEach(reading -> reading.offset = 0);
        } else if (word.equals("last")) {
            readings.forEach(reading -> reading.offset = Math.max(0, reading.partition.endOffset() - 1));
        } else if (word.equals("next")) {
            readings.forEach(reading -> reading.offset = reading.partition.endOffset());
        } else {
            throw invalid(OFFSET, "expected first, last, next, an offset, a timestamp or an age such as 1h");
        }
    }

    void reportCaughtUp() {
        isAskedIfCaughtUp = true;
        wake();
    }

    long unreadCount() {
        long count = 0;
        for (Reading reading : readings) {
            long end = reading.partition.endOffset();
            count += reading.offset == UNKNOWN ? 0 : Math.max(0, end - reading.partition.nextKept(reading.offset));
        }
        return count;
    }

    @Override
    protected void run() {
        while (readsAll && readings.size() < topic.partitionCount()) {
            Reading added = new Reading(readings.size());
            added.offset = 0;
            readings.add(added);
        }
        subscription.diskAnswered();
        try {
            Slice slice = Slice.counted();
            for (int idle = 0; idle < readings.size() && subscription.isActive() && subscription.hasCredit(); ) {
                if (slice.isOver()) {
                    postpone();
                    return;
                }
                // A delivery may log an inflated body.
                if (!beginStep()) {
                    return;
                }
                Step step = advance(readings.get(turn), slice);
                if (step == Step.LOADING) {
                    // The partition keeps its turn, or those that are in memory could crowd it out.
                    subscription.awaitDisk();
                    return;
                }
                turn = (turn + 1) % readings.size();
                idle = step == Step.AT_END ? idle + 1 : 0;
                slice.spend(step == Step.AT_END ? 0 : Slice.DECISION);
            }
            if (isAskedIfCaughtUp && subscription.isActive() && !subscription.awaitsRoom()) {
                isAskedIfCaughtUp = false;
                subscription.consumer().caughtUp();
            }
        } catch (IOException e) {
            subscription.fail(e);
        }
    }

    /** A reader that retention has overtaken goes on from the oldest message that is left. */
    private Step advance(Reading reading, Slice slice) throws IOException {
        if (reading.offset == UNKNOWN) {
            reading.offset = reading.reader.offsetAt(fromMillis);
            // Knowing this place may let the others through a fence.
            return reading.offset == UNKNOWN ? Step.LOADING : Step.ADVANCED;
        }
        long offset = reading.partition.nextKept(
                Math.max(reading.offset, topic.spreadCopies().end(reading.lane)));
        if (offset >= reading.partition.endOffset() || (readsAll && offset >= fences.ceiling(reading.lane))) {
            return Step.AT_END;
        }
        Entry entry = reading.reader.entry(offset);
        SequenceReader.Item item = entry == null ? null : reading.reader.item(offset, entry);
        if (entry == null || item == null) {
            return Step.LOADING;
        }
        Message stored = blobs.readToDeliver(entry, item);
        Delivery.Position position = new Delivery.Position(reading.lane, topic.partitionCount(), offset);
        slice.spend(stored.envelope().properties().remaining() / PROPERTY_BYTES_A_LOOK);
        if ((filter != null && !filter.matches(stored))
                || !subscription.consumer().selects(deliveryOf(stored, entry, position))) {
            reading.offset = offset + 1;
            return Step.ADVANCED;
        }
        Message message = bodies.inflated(stored);
        if (message == null) {
            return Step.LOADING;
        }
        reading.offset = offset + 1;
        subscription.deliver(deliveryOf(bodies.deliverable(message), entry, position), reading.lane, offset, entry);
        return Step.ADVANCED;
    }

    private static Delivery deliveryOf(Message message, Entry entry, Delivery.Position position) {
        return new Delivery(message, entry.timeMillis(), false, 0, true, position, 0);
    }

    private Refusal invalid(String argument, String problem) {
        return Refusal.precondition("invalid arg '" + argument + "' for " + topic.describe() + ": " + problem);
    }
}
