package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.LeaseChanges;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides on the messages that pickers find for one poll, and then records it all at once: one record for each lane and count of
 * attempts, and one for what is finished there without being delivered.
 */
final class PopBatch {
    private static final Logger LOG = LoggerFactory.getLogger(PopBatch.class);

    /** How many bytes of properties a filter passes over in one step of a slice. */
    private static final int BYTES_IN_A_STEP = 128;

    /** What became of a message. */
    enum Fate {
        LEASED,
        /** It was filtered out, or is a dead letter now. */
        FINISHED,
        /** It is a retry from another topic. */
        LEFT,
        NO_ROOM,
        WAITS_FOR_DISK
    }

    private record Run(Lane lane, int attempts) {}

    private record Taken(TopicMessage message, boolean isRetry, int attempt) {}

    final Slice slice;

    /** Whether messages may be leased that never were before. */
    final boolean takesNew;

    private final PopServices services;
    private final Poll poll;
    private final PopRequest request;
    private final PopReader reader;
    private final List<Taken> taken = new ArrayList<>();
    private final Map<Run, OffsetSet> leased = new LinkedHashMap<>(4);
    private final Map<Lane, OffsetSet> finished = new LinkedHashMap<>(4);

    /** The last leases of the messages that it finishes. */
    private final List<Receipt> ended = new ArrayList<>(0);

    private long popMillis;
    private long sizeBytes;
    private int repeatCount;
    private boolean isFull;

    PopBatch(PopServices services, Poll poll, Slice slice, boolean takesNew) {
        this.services = services;
        this.poll = poll;
        this.request = poll.request;
        this.reader = poll.reader;
        this.slice = slice;
        this.takesNew = takesNew;
        this.popMillis = services.nowMillis();
    }

    int partition() {
        return request.partition();
    }

    int count() {
        return taken.size();
    }

    boolean isFull() {
        return isFull;
    }

    boolean isOver() {
        return isFull || slice.isOver();
    }

    /** Decides on a message that is visible, given the lease that it last had. */
    Fate offer(LaneWalk walk, long offset, Entry entry, @Nullable PopLease last) throws IOException {
        Lane lane = walk.lane;
        if (!lane.isRetry() && entry.tag() != 0 && !reader.mayWant((int) entry.tag())) {
            slice.spend(Slice.LOOK);
            return finish(lane, offset);
        }
        TopicMessage message = services.messages().read(lane.topic(), lane.number(), offset, entry, walk.reader);
        if (message == null) {
            return Fate.WAITS_FOR_DISK;
        }
        int propertyBytes = message.message().envelope().properties().remaining();
        slice.spend(Slice.DECISION
                + (int) Math.min(Slice.MAX_LOOKS, (long) reader.filterCost() * propertyBytes / BYTES_IN_A_STEP));
        String source = lane.isRetry() ? reader.sourceOf(message) : null;
        if (source != null && !source.equals(request.topic())) {
            return Fate.LEFT;
        }
        // A retry that names no topic may be from one that another filter is for.
        if ((source != null || !lane.isRetry()) && !reader.wants(message)) {
            return finish(lane, offset);
        }
        int popped = last == null ? 0 : last.attempts();
        int attempts = attemptsOf(lane, message, popped, reader);
        if (popped > 0 && attempts >= maxAttempts(lane) && bury(lane, message, attempts)) {
            return finish(lane, offset);
        }
        sizeBytes += propertyBytes + (long) entry.bodyBytes();
        if (!taken.isEmpty() && sizeBytes > request.maxBytes()) {
            isFull = true;
            return Fate.NO_ROOM;
        }
        taken.add(new Taken(message, lane.isRetry(), attempts + 1));
        leased.computeIfAbsent(new Run(lane, Math.min(popped, Integer.MAX_VALUE - 1) + 1), run -> new OffsetSet())
                .add(offset);
        popMillis = last == null ? popMillis : Math.max(popMillis, last.popMillis() + 1);
        repeatCount += attempts > 0 ? 1 : 0;
        isFull = taken.size() >= poll.maxCount();
        return Fate.LEASED;
    }

    /** Returns how often a message has been delivered, of which so many times by POP. */
    static int attemptsOf(Lane lane, TopicMessage message, int popped, PopReader reader) {
        long before = lane.isRetry() ? Math.max(0, reader.attemptsOf(message)) : 0;
        return (int) Math.min(before + popped, Integer.MAX_VALUE - 1);
    }

    Fate finish(Lane lane, long offset) {
        PopLease last = lane.leaseOf(offset);
        if (last != null) {
            ended.add(new Receipt(lane.isRetry(), lane.number(), offset, last.popMillis()));
        }
        finished.computeIfAbsent(lane, absent -> new OffsetSet()).add(offset);
        return Fate.FINISHED;
    }

    /** Whether it has finished messages, which others may have been waiting behind. */
    boolean hasFinishedAny() {
        return !finished.isEmpty();
    }

    /** Records what it has decided, and returns the messages that are leased. */
    List<Popped.Leased> record(PopDispatcher dispatcher, ConsumerOffsets offsets) {
        finished.forEach((lane, messages) -> {
            open(lane);
            services.record(new LeaseChanges.Acknowledged(lane.offsets(), lane.number(), messages));
        });
        ended.forEach(dispatcher::acknowledged);
        for (Run run : leased.keySet()) {
            open(run.lane);
            popMillis = Math.max(
                    popMillis, run.lane.offsets().requireLeases().head().leastPopMillis());
        }
        long untilMillis = services.nowMillis() + request.invisibleMillis();
        leased.forEach((run, messages) -> {
            services.record(new LeaseChanges.Leased(
                    run.lane.offsets(),
                    run.lane.number(),
                    messages,
                    new PopLease(popMillis, untilMillis, run.attempts)));
            dispatcher.leased(run.lane, untilMillis);
        });
        List<Popped.Leased> messages = new ArrayList<>(taken.size());
        for (Taken one : taken) {
            Receipt receipt = new Receipt(one.isRetry, one.message.partition(), one.message.offset(), popMillis);
            messages.add(new Popped.Leased(one.message, one.attempt, receipt));
        }
        if (!taken.isEmpty()) {
            poll.owner.offsets.count(offsets, Traffic.Event.DELIVERED, taken.size());
            poll.owner.offsets.count(offsets, Traffic.Event.REDELIVERED, repeatCount);
        }
        return messages;
    }

    /** A group's retries get their leases only when there is one to pop. Nothing refuses that, as it keeps a message moving. */
    private void open(Lane lane) {
        if (!lane.offsets().isPopped()) {
            services.record(services.groups().table().readBy(lane.offsets(), true));
        }
    }

    private long maxAttempts(Lane lane) {
        return request.maxAttempts() > 0
                ? request.maxAttempts()
                : lane.offsets().group().settings().maxRetries() + 1L;
    }

    /** Returns false if the vhost may have no topic for dead letters. The message is then delivered again. */
    private boolean bury(Lane lane, TopicMessage message, int attempts) {
        try {
            poll.owner.bury(lane, message, attempts, reader);
            return true;
        } catch (Refusal refusal) {
            LOG.debug("A message is delivered again, as it cannot become a dead letter", refusal);
            return false;
        }
    }
}
