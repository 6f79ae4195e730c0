package dev.braidmq.engine.pop;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.Groups;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.index.OffsetSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A session's commands for reading by POP. They take the right to read the topic, and to use the group.
 *
 * <p>A popped message is invisible to its group for a time. That lease is durable and belongs to no session: whoever has its
 * {@link Receipt} may acknowledge the message, or change the time.
 */
public final class Pops {
    public static final long MAX_WAIT_MILLIS = 60_000;
    public static final long MAX_INVISIBLE_MILLIS = Durations.MAX_MILLIS;

    /** How long the renewed leases of a client that has gone last, so that what it acknowledged last still counts. */
    private static final long RELEASED_MILLIS = 1000;

    /** What came of using a receipt. */
    public enum Outcome {
        DONE,
        /** The group had finished the message, or it is no longer kept. */
        FINISHED_BEFORE,
        /** The lease has ended or been replaced, or never was. Nothing has changed. */
        STALE
    }

    final Groups groups;
    final Offsets offsets;
    final MemoryAccount memory;
    final Set<Holder> holders = new LinkedHashSet<>();

    private final PopDispatchers dispatchers;
    private final PopServices services;
    private final TopicRights topicRights;
    private final GroupRetries retries;
    private final PendingReads reads;
    private final Set<Poll> polls = new LinkedHashSet<>();

    public Pops(
            PopDispatchers dispatchers,
            TopicRights topicRights,
            Groups groups,
            Offsets offsets,
            GroupRetries retries,
            PendingReads reads,
            MemoryAccount memory) {
        this.dispatchers = dispatchers;
        this.services = dispatchers.services;
        this.topicRights = topicRights;
        this.groups = groups;
        this.offsets = offsets;
        this.retries = retries;
        this.reads = reads;
        this.memory = memory;
    }

    /**
     * Leases messages, making the group if need be. The future completes on the engine thread after this has returned, and fails
     * with a {@link Refusal} or an IOException. Cancel it to stop waiting.
     */
    public CompletableFuture<Popped> pop(PopRequest request, PopReader reader) {
        Topic topic = topicRights.topic(Right.READ, request.topic());
        if (request.partition() != PopRequest.ANY_PARTITION) {
            topic.requirePartition(request.partition());
        }
        if (request.maxCount() < 1) {
            throw Refusal.precondition("a pop must ask for at least 1 message, not " + request.maxCount());
        }
        requireInvisibility(request.invisibleMillis(), 1);
        services.groups().clock().refresh();
        Poll poll = new Poll(this, request, reader, services.groups().clock().uptimeMillis());
        memory.requireRoom(poll.memoryBytes(), "another pop");
        Group group = groups.open(request.group(), List.of(request.topic()));
        requireMayPop(group, topic);
        PopDispatcher dispatcher = dispatchers.open(group, topic);
        memory.add(poll.memoryBytes());
        polls.add(poll);
        CompletableFuture<?> unused = poll.result.whenComplete((popped, failure) -> {
            memory.add(-poll.memoryBytes());
            polls.remove(poll);
            dispatcher.remove(poll);
        });
        dispatcher.add(poll);
        return poll.result;
    }

    public Outcome acknowledge(String group, String topicName, Receipt receipt) {
        Topic topic = topicRights.topic(Right.READ, topicName);
        Lane lane = laneOf(group, topic, receipt);
        Outcome outcome = check(lane, receipt);
        if (lane != null && outcome == Outcome.DONE) {
            finish(topic, lane, receipt);
        }
        return outcome;
    }

    /** Makes a message invisible for so long from now, and stops renewing it. Returns its new receipt, or null for a stale one. */
    public @Nullable Receipt changeInvisibility(String group, String topicName, Receipt receipt, long invisibleMillis) {
        Topic topic = topicRights.topic(Right.READ, topicName);
        requireInvisibility(invisibleMillis, 0);
        Lane lane = laneOf(group, topic, receipt);
        if (lane == null || check(lane, receipt) != Outcome.DONE) {
            return null;
        }
        PopLease last = lane.leaseOf(receipt.offset());
        long nowMillis = services.nowMillis();
        long lastMillis = last == null ? lane.offsets().requireLeases().head().newestPopMillis() : last.popMillis();
        PopLease next = new PopLease(
                Math.max(nowMillis, lastMillis + 1), nowMillis + invisibleMillis, last == null ? 1 : last.attempts());
        dispatchers.lease(topic, lane, only(receipt), next);
        stopHolding(topic, lane, receipt);
        return new Receipt(receipt.isRetry(), receipt.partition(), receipt.offset(), next.popMillis());
    }

    /** Moves a message to the group's dead letters, and acknowledges it in the same batch. */
    public CompletableFuture<Outcome> deadLetter(String group, String topicName, Receipt receipt, PopReader reader) {
        return reads.start(pending -> {
            Topic topic = topicRights.topic(Right.READ, topicName);
            Lane lane = laneOf(group, topic, receipt);
            Outcome outcome = check(lane, receipt);
            if (lane == null || outcome != Outcome.DONE) {
                return outcome;
            }
            TopicMessage message = services.messages()
                    .read(lane.topic(), lane.number(), receipt.offset(), pending.readerOf(lane.sequence()));
            if (message == null) {
                return null;
            }
            PopLease lease = lane.leaseOf(receipt.offset());
            bury(
                    lane,
                    message,
                    PopBatch.attemptsOf(lane, message, lease == null ? 1 : lease.attempts(), reader),
                    reader);
            finish(topic, lane, receipt);
            return outcome;
        });
    }

    /** Makes messages visible again that could not be sent to the client, and does not count their delivery. */
    public void giveBack(String group, String topicName, List<Receipt> receipts) {
        Topic topic = topicRights.topic(Right.READ, topicName);
        for (Receipt receipt : receipts) {
            Lane lane = laneOf(group, topic, receipt);
            if (lane != null && check(lane, receipt) == Outcome.DONE) {
                change(lane.offsets().group(), topic, receipt, lease -> unused(lease, services.nowMillis()));
                stopHolding(topic, lane, receipt);
            }
        }
    }

    /** Hears that a client has gone for good. The leases that this session renews for it end in a moment. */
    public void release(String clientId) {
        services.groups().clock().refresh();
        for (Holder holder : List.copyOf(holders)) {
            if (clientId.equals(holder.request.renewFor())) {
                holder.extend(RELEASED_MILLIS);
                holder.end();
            }
        }
    }

    /** Hears that a client is out of reach, or back. Unless it is back soon, this session stops renewing its leases. */
    public void setAway(String clientId, boolean isAway) {
        for (Holder holder : holders) {
            if (clientId.equals(holder.request.renewFor())) {
                holder.isAway = isAway;
            }
        }
    }

    /** Withdraws its polls, and stops renewing. Its leases last as long as they were to. */
    public void close() {
        List.copyOf(polls).forEach(poll -> poll.result.cancel(false));
        List.copyOf(holders).forEach(Holder::end);
    }

    void requireMayPop(Group group, Topic topic) {
        topicRights.require(Right.READ, topic.name());
        topicRights.requireUse(group);
        if (!topic.isReadable()) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED, topic.vhost().describeTopic(topic.name()) + " is closed to readers");
        }
        if (!group.settings().enabled()) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, group.describe() + " is disabled");
        }
    }

    void bury(Lane lane, TopicMessage message, int attempts, PopReader reader) {
        retries.bury(lane.offsets().group(), message.message().withEnvelope(reader.asDeadLetter(message, attempts)));
    }

    /** Changes a lease and keeps its receipt. Returns false if the message has another lease by now, or none. */
    boolean change(Group group, Topic topic, Receipt receipt, UnaryOperator<PopLease> change) {
        Lane lane = laneOf(group, topic, receipt);
        PopLease lease = lane == null ? null : lane.leaseOf(receipt.offset());
        if (lane == null || lease == null || lease.popMillis() != receipt.popMillis()) {
            return false;
        }
        dispatchers.lease(topic, lane, only(receipt), change.apply(lease));
        return true;
    }

    /** Returns what is left of a lease whose message reached nobody. */
    static PopLease unused(PopLease lease, long nowMillis) {
        return new PopLease(lease.popMillis(), nowMillis, Math.max(0, lease.attempts() - 1));
    }

    /** If the paged map has lost a lease, any receipt for its message is believed. */
    private Outcome check(@Nullable Lane lane, Receipt receipt) {
        long offset = receipt.offset();
        if (lane == null || offset < 0 || offset >= lane.sequence().endOffset()) {
            return Outcome.STALE;
        }
        services.groups().clock().refresh();
        services.groups().commits().recordHeldBack(lane.offsets());
        if (lane.nextUnfinished(offset) != offset) {
            return Outcome.FINISHED_BEFORE;
        }
        PopLease lease = lane.leaseOf(offset);
        boolean isValid = lease == null
                ? lane.isLeased(offset)
                : lease.popMillis() == receipt.popMillis() && services.nowMillis() < lease.untilMillis();
        return isValid ? Outcome.DONE : Outcome.STALE;
    }

    private void finish(Topic topic, Lane lane, Receipt receipt) {
        dispatchers.acknowledge(topic, lane, receipt);
        offsets.count(
                Objects.requireNonNullElse(lane.offsets().group().offsetsIn(topic), lane.offsets()),
                Traffic.Event.ACKNOWLEDGED,
                1);
    }

    private void stopHolding(Topic topic, Lane lane, Receipt receipt) {
        PopDispatcher dispatcher = dispatchers.find(topic, lane);
        if (dispatcher != null) {
            dispatcher.holders.used(receipt);
        }
    }

    private @Nullable Lane laneOf(String name, Topic topic, Receipt receipt) {
        Group group = groups.find(name).orElse(null);
        return group == null ? null : laneOf(group, topic, receipt);
    }

    private @Nullable Lane laneOf(Group group, Topic topic, Receipt receipt) {
        ConsumerOffsets found = receipt.isRetry() ? services.retriesOf(group) : group.offsetsIn(topic);
        return found == null
                        || receipt.partition() < 0
                        || receipt.partition() >= found.topic().partitionCount()
                ? null
                : new Lane(found, receipt.partition(), receipt.isRetry());
    }

    private static OffsetSet only(Receipt receipt) {
        return OffsetSet.of(receipt.offset(), receipt.offset() + 1);
    }

    private static void requireInvisibility(long millis, long leastMillis) {
        if (millis < leastMillis || millis > MAX_INVISIBLE_MILLIS) {
            throw Refusal.precondition("an invisibility time must be from " + leastMillis + " to "
                    + MAX_INVISIBLE_MILLIS + " ms, not " + millis);
        }
    }
}
