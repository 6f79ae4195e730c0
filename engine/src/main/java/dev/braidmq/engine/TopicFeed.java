package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends to a topic, wakes its readers and channels when messages arrive, and enforces its retention. */
final class TopicFeed extends Feed {
    private static final Logger LOG = LoggerFactory.getLogger(TopicFeed.class);

    private static final long UNFINISHED_CHECK_MILLIS = 5000;
    private static final long PROPOSED_COMMIT_MILLIS = 100;

    /** How long clients get to come back after a start, before their absence counts against them. */
    private static final long GRACE_MILLIS = Duration.ofMinutes(5).toMillis();

    /** Set in an entry's tag beside the hash of the routing key, so that the tag is not 0. */
    private static final long HASHED = 1L << Integer.SIZE;

    private final Topic topic;
    private final Map<Subscription, TopicReader> readers = new LinkedHashMap<>();
    private final Map<Integer, SequenceReader> heads = new HashMap<>();
    private final Map<Integer, Set<PartitionReader>> waiting = new HashMap<>();

    private final long startMillis;
    private final KeyTrimmer keyTrimmer;
    private @Nullable PreparedChecks checks;

    private final Chore proposedCommits = new Chore() {
        @Override
        void run() {
            if (core.beginStep(this, false)) {
                topic.positions.values().forEach(position -> position.recordProposed(core));
            }
        }
    };

    TopicFeed(Core core, Topic topic) {
        super(core);
        this.topic = topic;

        this.startMillis = core.nowMillis;
        this.keyTrimmer = new KeyTrimmer(core, topic);
        if (!topic.keys.isEmpty()) {
            keyTrimmer.request();
        }
        if (topic.preparedCount() > 0) {
            scheduleChecks();
        }
    }

    /** Appends a logged message to a partition, now or after a delay. */
    void send(int lane, Entry entry, Envelope envelope, long delayMillis) {
        if (delayMillis > 0) {
            core.timerFeed.delay(entry.moved(core.nowMillis, 0, 0), delayMillis, topic.id, lane);
        } else {
            append(lane, entry, envelope);
        }
    }

    /** Appends a logged message to a partition, and indexes its keys. */
    void append(int lane, Entry entry, Envelope envelope) {
        long offset = topic.endOffset(lane);
        long tag = HASHED | Integer.toUnsignedLong(envelope.routingKey().hashCode());
        core.arrivals.append(topic, lane, entry.moved(core.nowMillis, 0, tag));
        List<String> keys = core.dialectOf(envelope).keys(envelope);
        if (!keys.isEmpty()) {
            core.record(new PartitionChanges.Keyed(topic, lane, offset, core.nowMillis, KeyIndex.hashesOf(keys)));
        }
    }

    void scheduleChecks() {
        if (checks == null) {
            checks = new PreparedChecks(core, topic);
        }
        checks.schedule();
    }

    void recordProposedSoon() {
        core.agenda.wakeAt(proposedCommits, core.nowMillis + PROPOSED_COMMIT_MILLIS);
    }

    boolean isPastGrace() {
        return core.nowMillis - startMillis >= GRACE_MILLIS;
    }

    Set<PartitionReader> waiting(int lane) {
        return waiting.computeIfAbsent(lane, absent -> new LinkedHashSet<>());
    }

    void wakeWaiting(int lane) {
        Set<PartitionReader> woken = waiting.getOrDefault(lane, Set.of());
        while (!woken.isEmpty()) {
            woken.iterator().next().wake();
        }
    }

    /** Has every read that waits tried again, as it may be let through a fence now. */
    void wakeAllWaiting() {
        List.copyOf(waiting.keySet()).forEach(this::wakeWaiting);
    }

    /** Records a fence, if there is one. */
    void setFence(FenceChanges.@Nullable FenceSet fence) {
        if (fence != null) {
            core.record(fence);
            // Each read that waits then says where it is, which a fence needs to know of those who commit nothing.
            wakeAllWaiting();
        }
    }

    @Override
    void close() {
        super.close();
        core.agenda.cancelAlarm(keyTrimmer);
        if (checks != null) {
            core.agenda.cancelAlarm(checks);
        }
        wakeAllWaiting();
    }

    @Override
    void add(Subscription subscription) {
        if (subscription.isGet) {
            throw Queues.unsupportedOnStream("basic.get", topic);
        }
        if (subscription.options.autoAck()) {
            throw Queues.unsupportedOnStream("automatic acknowledgement", topic);
        }
        if (subscription.options.prefetch() == 0) {
            throw Refusal.precondition("consumer prefetch count is not set for stream " + topic.describe());
        }
        requireNoExclusiveConflict(subscription);
        readers.put(subscription, new TopicReader(core, topic, subscription));
        subscriptions.add(subscription);
        resume(subscription);
    }

    @Override
    void remove(Subscription subscription) {
        subscriptions.remove(subscription);
        readers.remove(subscription);
    }

    @Override
    void resume(Subscription subscription) {
        TopicReader reader = readers.get(subscription);
        if (reader != null) {
            core.agenda.wake(reader);
        }
    }

    /** Hears that a partition has a new message. */
    void arrived(int lane) {
        wakeWaiting(lane);
        for (TopicReader reader : readers.values()) {
            core.agenda.wake(reader);
        }
        for (Channel channel : topic.channels.values()) {
            if (channel.consumerCount() > 0) {
                core.review(channel);
            }
        }
        if (topic.excessBytes() > 0) {
            core.agenda.wake(this);
        }
        core.agenda.wakeAt(this, topic.expiryOf(core.nowMillis));
    }

    @Override
    void run() {
        long excessBytes = topic.excessBytes();
        if (excessBytes <= 0 && topic.maxAgeMillis() == QueueSettings.NONE) {
            return;
        }
        for (int lane = 0; !topic.deleted && lane < topic.partitionCount() && core.beginStep(this, false); lane++) {
            try {
                excessBytes -= trim(lane, Math.min(excessBytes, bytesOverShare(lane)));
            } catch (IOException e) {
                // The store has reported it. What cannot be read stays until the topic is deleted or salvaged.
                LOG.debug("Retention waits at a page that cannot be read", e);
                core.agenda.wakeAt(this, core.nowMillis + RETRY_MILLIS);
            }
        }
    }

    /** A topic that is over its size limit takes nothing from a partition that is within an equal share of it. */
    private long bytesOverShare(int lane) {
        return topic.partition(lane).bodyBytes() - topic.settings.maxBytes() / topic.partitionCount();
    }

    /** Removes the oldest messages up to an excess, and then those that are too old and may go. Returns their bytes. */
    private long trim(int lane, long excessBytes) throws IOException {
        Sequence partition = topic.partition(lane);
        OffsetSet trimmed = new OffsetSet();
        long trimmedBytes = 0;
        long finishedTo = finishedByGroups(lane);
        for (long from = 0; ; ) {
            boolean tooLarge = trimmedBytes < excessBytes;
            long oldest = partition.nextKept(from);
            long offset = oldest;
            if (!tooLarge && topic.keepsUnfinished()) {
                offset = topic.nextFinished(lane, from);
                offset = offset < finishedTo ? offset : partition.endOffset();
            }
            if (offset > oldest) {
                // Nothing says when a reader finishes an old message, as that would cost every acknowledgement.
                core.agenda.wakeAt(this, core.nowMillis + UNFINISHED_CHECK_MILLIS);
            }
            Entry entry = offset < partition.endOffset() ? headReader(lane).entry(offset) : null;
            if (entry == null) {
                break;
            }
            long expiryMillis = topic.expiryOf(entry.timeMillis());
            if (expiryMillis > core.nowMillis && !tooLarge) {
                core.agenda.wakeAt(this, expiryMillis);
                break;
            }
            if (trimmed.size() == SLICE) {
                core.agenda.postpone(this);
                break;
            }
            topic.vhost.drops.count(tooLarge ? DropReason.TOPIC_SIZE : DropReason.TOPIC_AGE, 1);
            trimmed.add(offset);
            trimmedBytes += entry.bodyBytes();
            from = offset + 1;
        }
        if (!trimmed.isEmpty()) {
            // What a group has finished is no loss, even if its commit was being held back.
            topic.positions.values().forEach(position -> position.recordProposed(core));
            core.record(new MessageChanges.Trimmed(topic, lane, trimmed, trimmedBytes));
            keyTrimmer.request();
        }
        return trimmedBytes;
    }

    /** Returns the offset below which every group has finished, however long it has been away. */
    private long finishedByGroups(int lane) {
        long offset = Long.MAX_VALUE;
        for (Position position : topic.positions.values()) {
            offset = Math.min(offset, position.finishedTo(lane));
        }
        return offset;
    }

    private SequenceReader headReader(int lane) {
        return heads.computeIfAbsent(
                lane, absent -> core.store.reader(topic.partition(lane), () -> core.agenda.wake(this)));
    }
}
