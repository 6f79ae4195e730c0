package dev.braidmq.engine.publish;

import dev.braidmq.engine.dedup.Arrival;
import dev.braidmq.engine.dedup.Deduplicator;
import dev.braidmq.engine.dedup.StoredCopy;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.Locators;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Messages that join a topic together or not at all. Each is logged as it comes, and the commit adds only the small
 * records that make them visible. Checkpoints are taken between tasks, so a batch that completes within one task needs
 * no pins; one that has to wait for more input calls {@link #keep} first.
 */
public final class TopicBatch implements AutoCloseable {

    /** It bounds the memory of a batch, and the records of its commit. */
    public static final int MAX_MESSAGES = 1 << 16;

    /**
     * Where the first message of a batch went. For a repeat, that is where its first copy went.
     *
     * @param locator what {@code Partitions.find} finds it by, or 0 if it is delayed
     * @param locators that of each message, or none if they follow one another
     * @param recallHandle what {@link TopicBatches#recall} takes, if the message is delayed and is no repeat
     */
    public record Receipt(
            int partition,
            long offset,
            long locator,
            List<Long> locators,
            @Nullable String recallHandle) {
        Receipt(int partition, long offset, long locator) {
            this(partition, offset, locator, List.of(), null);
        }

        /** Returns the locator of a later message of the batch. */
        public long locator(int index) {
            if (!locators.isEmpty()) {
                return locators.get(index);
            }
            return locator == 0 ? 0 : Locators.after(locator, index);
        }
    }

    private record Staged(Entry entry, Envelope envelope, List<BlobRef> parts) {
        Message message() {
            return Message.plain(entry.bodyBytes(), null, parts)
                    .withEnvelope(envelope)
                    .loggedAs(entry);
        }
    }

    private final TopicBatches session;
    private final PublishServices services;

    /** Checks the right to write again, as it may have gone while the batch was arriving. */
    private final Supplier<Topic> target;

    private final List<Staged> staged = new ArrayList<>();
    private final List<BlobRef> pinned = new ArrayList<>();
    private int keptCount;
    private Arrival arrival = Arrival.NEW;

    TopicBatch(TopicBatches session, Supplier<Topic> target) {
        this.session = session;
        this.services = session.services;
        this.target = target;
    }

    /** Adds a message, whose envelope must stay valid until the commit. */
    public void add(Message message) {
        if (staged.size() == MAX_MESSAGES) {
            throw Refusal.precondition("a batch may have at most " + MAX_MESSAGES + " messages");
        }
        services.recorder().boundary();
        staged.add(new Staged(services.blobs().append(message), message.envelope(), message.parts()));
        for (BlobRef part : message.parts()) {
            pin(part);
        }
    }

    /** Adds a message whose body is at hand whole, however large it is. */
    public void add(Envelope envelope, ByteBuffer body) {
        if (body.remaining() <= services.blobs().partBytes()) {
            add(Message.of(envelope, body));
            return;
        }
        try (Upload upload = services.bodies().upload(body.remaining())) {
            upload.append(body.duplicate());
            add(upload.toMessage(envelope));
        }
    }

    /** Says that these are messages which a consumer has failed on and sends again, so that none is taken for a repeat. */
    public void markAsRetries() {
        arrival = Arrival.RETURNING;
    }

    /** Keeps what has been added beyond the current task. */
    public void keep() {
        while (keptCount < staged.size()) {
            pin(staged.get(keptCount++).entry.blob());
        }
    }

    /** Appends the messages to the topic, now or after a delay, and delivers them to consumers that are waiting. */
    public void commit(long delayMillis) {
        Topic topic = begin();
        for (Staged one : staged) {
            append(topic, topic.laneFor(one.envelope), one, delayMillis);
        }
        close();
        services.scheduler().run();
    }

    /** Commits to a partition of the sender's choice. */
    public Receipt commitTo(int partition, long delayMillis) {
        Topic topic = begin();
        long offset = topic.requirePartition(partition).endOffset();
        session.sender.sendingTo(topic, partition);
        List<StoredCopy> copies = new ArrayList<>();
        long delayedCount = delayMillis > 0 ? services.delays().countFor(topic) : 0;
        String recallHandle = null;
        for (int i = 0; i < staged.size(); i++) {
            Staged one = staged.get(i);
            StoredCopy copy = append(topic, partition, one, delayMillis);
            if (i == 0 && delayMillis > 0 && services.delays().countFor(topic) > delayedCount) {
                recallHandle = services.delays().handleOf(one.entry, delayMillis);
            }
            if (copy != null) {
                copies.add(copy);
            }
        }
        StoredCopy first = copies.isEmpty() ? new StoredCopy(partition, offset, delayMillis > 0) : copies.get(0);
        List<Long> locators = copies.isEmpty()
                ? List.of()
                : copies.stream().map(copy -> locatorOf(topic, copy)).toList();
        Receipt receipt = new Receipt(first.lane(), first.offset(), locatorOf(topic, first), locators, recallHandle);
        close();
        services.scheduler().run();
        return receipt;
    }

    /**
     * Makes the messages {@code PreparedMessages}, each bound for a partition. The receipt names them as such.
     *
     * @param checkAfterMillis how long the owner has before it is first asked
     */
    public Receipt prepare(int partition, String owner, long checkAfterMillis) {
        Topic topic = begin();
        topic.requirePartition(partition);
        long first = -1;
        for (Staged one : staged) {
            long offset = session.prepared.prepare(topic, partition, one.entry, owner, checkAfterMillis);
            first = first < 0 ? offset : first;
            session.admission.publishedTo(topic);
        }

        close();
        return new Receipt(partition, first, services.messages().locatorOf(topic, Topic.PREPARED_LANE, first));
    }

    /** Gives up whatever has not been committed. */
    @Override
    public void close() {
        services.bodies().unpin(pinned);
        pinned.clear();
        staged.clear();
        keptCount = 0;
    }

    private Topic begin() {
        services.recorder().beginCommand();
        Topic topic = target.get();
        session.traffic.count(Traffic.Event.PUBLISHED, staged.size());
        return topic;
    }

    /** Appends a message unless it is a repeat. If the topic deduplicates, it returns where the message or its first copy is. */
    private @Nullable StoredCopy append(Topic topic, int partition, Staged one, long delayMillis) {
        session.admission.publishedTo(topic);
        Deduplicator.Check check =
                topic.deduplication() == null ? null : services.deduplicator().check(topic, one.message(), arrival);
        if (check == null) {
            services.delays().appendAfter(delayMillis, topic, partition, one.entry, one.envelope);
            return null;
        }
        StoredCopy copy = check.firstCopy();
        if (copy != null) {
            check.dropped();
            return copy;
        }
        copy = new StoredCopy(partition, topic.endOffset(partition), delayMillis > 0);
        services.delays().appendAfter(delayMillis, topic, partition, one.entry, one.envelope);
        check.stored(copy);
        return copy;
    }

    private long locatorOf(Topic topic, StoredCopy copy) {
        return copy.delayed() ? 0 : services.messages().locatorOf(topic, copy.lane(), copy.offset());
    }

    private void pin(BlobRef blob) {
        services.bodies().pin(blob);
        pinned.add(blob);
    }
}
