package dev.braidmq.engine.prepared;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.dedup.Arrival;
import dev.braidmq.engine.dedup.Deduplicator;
import dev.braidmq.engine.dedup.StoredCopy;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.topic.Locators;
import dev.braidmq.engine.topic.PreparedEntries;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicMessages;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A session's commands on prepared messages. Each belongs to an owner, a name that senders share, and while it stays
 * unresolved the owner's senders are asked about it. All of it takes the right to write to the topic.
 */
public final class PreparedMessages {

    /** A sender that can say what became of its owner's transactions. */
    public interface Checker {
        /** Whether it can be asked now. */
        boolean hasRoom();

        /** Asks about a message, for about the given time. The answer comes through {@link #resolve}. */
        void check(TopicMessage message, int attempt);
    }

    /** What the commands of all sessions work with. */
    public record Services(
            Recorder recorder,
            EngineClock clock,
            MessageBlobs blobs,
            TopicMessages messages,
            Appender appender,
            Deduplicator deduplicator,
            PreparedChecks checks) {}

    private final Services services;
    private final Vhost vhost;
    private final TopicRights topicRights;
    private final SessionTraffic traffic;
    private final PendingReads reads;

    /** By the owner's hash. */
    private final Map<Long, PreparedChecks.Registration> registered = new HashMap<>();

    public PreparedMessages(
            Services services, Vhost vhost, TopicRights topicRights, SessionTraffic traffic, PendingReads reads) {
        this.services = services;
        this.vhost = vhost;
        this.topicRights = topicRights;
        this.traffic = traffic;
        this.reads = reads;
    }

    /**
     * Prepares a logged message that is bound for a partition, and returns its offset among the topic's prepared
     * messages.
     *
     * @param checkAfterMillis how long the owner has before it is first asked
     */
    public long prepare(Topic topic, int partition, Entry logged, String owner, long checkAfterMillis) {
        Sequence prepared = topic.prepared();
        long offset = prepared == null ? 0 : prepared.endOffset();
        long nowMillis = services.clock.nowMillis();
        Entry entry = logged.moved(nowMillis, nowMillis + checkAfterMillis, PreparedEntries.tagOf(owner, partition));
        services.recorder.record(new PreparedTable.Prepared(topic, offset, entry));
        services.checks.schedule(topic);
        return offset;
    }
    /** Offers to answer for an owner, unless the session already does. It is soon asked about all that is overdue. */
    public void register(String owner, Checker checker) {
        registered.computeIfAbsent(PreparedEntries.hashOf(owner), hash -> {
            services.clock.refresh();
            PreparedChecks.Registration registration = new PreparedChecks.Registration(
                    new PreparedChecks.Owner(vhost, hash), topicRights, checker, services.clock.uptimeMillis());
            services.checks.register(registration);
            return registration;
        });
    }

    public void unregister(String owner) {
        PreparedChecks.Registration registration = registered.remove(PreparedEntries.hashOf(owner));
        if (registration != null) {
            services.checks.unregister(registration);
        }
    }
    /** Commits a prepared message or rolls it back. The result is false if that had been decided before. */
    public CompletableFuture<Boolean> resolve(long locator, String owner, boolean commit) {
        Locators.Lane lane = services.messages.laneOf(locator, vhost);
        if (lane == null || lane.lane() != Topic.PREPARED_LANE) {
            throw Refusal.notFound("no message was prepared at " + locator);
        }
        Topic topic = lane.topic();
        return reads.start(pending -> {
            topicRights.require(Right.WRITE, topic.name());
            long offset = lane.keptOffset(locator);
            return (topic.isDeleted() || offset < 0)
                    ? Boolean.FALSE
                    : resolve(topic, offset, pending.readerOf(lane.sequence()), owner, commit);
        });
    }

    public void close() {
        registered.values().forEach(services.checks::unregister);
        registered.clear();
    }

    private @Nullable Boolean resolve(Topic topic, long offset, SequenceReader reader, String owner, boolean commit)
            throws IOException {
        Entry entry = reader.entry(offset);
        if (entry == null) {
            return null;
        }
        if (PreparedEntries.ownerOf(entry) != PreparedEntries.hashOf(owner)) {
            throw Refusal.precondition("that message was not prepared by '" + owner + "'");
        }
        if (commit) {
            SequenceReader.Item item = reader.item(offset, entry);
            if (item == null) {
                return null;
            }
            append(topic, entry, services.blobs.read(entry, item));
        } else {
            traffic.countDropped(DropReason.ROLLED_BACK, 1);
        }
        services.recorder.record(new PreparedTable.Resolved(topic, offset, entry.bodyBytes()));
        return true;
    }

    /** Only a commit makes a repeat, since each of two transactions with one key may yet be rolled back. */
    private void append(Topic topic, Entry entry, Message message) {
        Arrival arrival = Arrival.late(services.clock.nowMillis() - entry.timeMillis());
        Deduplicator.Check check = services.deduplicator.check(topic, message, arrival);
        if (check != null && check.firstCopy() != null) {
            check.dropped();
            return;
        }
        int partition = PreparedEntries.partitionOf(entry);
        long offset = topic.endOffset(partition);
        services.appender.append(topic, partition, entry, message.envelope());
        if (check != null) {
            check.stored(new StoredCopy(partition, offset, false));
        }
    }
}
