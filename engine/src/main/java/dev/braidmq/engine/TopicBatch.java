package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Messages that join a topic together or not at all. Each is logged as it comes, and the commit adds only the small
 * records that make them visible. Checkpoints are taken between tasks, so a batch that completes within one task needs
 * no pins; one that has to wait for more input calls {@link #keep} first.
 */
public final class TopicBatch implements AutoCloseable {
    /** It bounds the memory of a batch, and the records of its commit. */
    public static final int MAX_MESSAGES = 1 << 16;

    /**
     * Where the first message of a batch went.
     *
     * @param locator what {@link Partitions#find} finds it by, or 0 if it is delayed
     */
    public record Receipt(int partition, long offset, long locator) {
        /** Returns the locator of a later message of the batch. */
        public long locator(int index) {
            return locator == 0 ? 0 : Locators.after(locator, index);
        }
    }

    private record Staged(Entry entry, Envelope envelope) {}

    private final Session session;
    private final Core core;

    /** Checks the right to write again, as it may have gone while the batch was arriving. */
    private final Supplier<Topic> target;

    private final List<Staged> staged = new ArrayList<>();
    private final List<BlobRef> pinned = new ArrayList<>();
    private int keptCount;

    TopicBatch(Session session, Supplier<Topic> target) {
        this.session = session;
        this.core = session.core;
        this.target = target;
    }

    /** Adds a message, whose envelope must stay valid until the commit. */
    public void add(Message message) {
        if (staged.size() == MAX_MESSAGES) {
            throw Refusal.precondition("a batch may have at most " + MAX_MESSAGES + " messages");
        }
        core.store.boundary();
        staged.add(new Staged(core.blobs.append(message), message.envelope()));
        for (BlobRef part : message.parts()) {
            pin(part);
        }
    }

    /** Adds a message whose body is at hand whole, however large it is. */
    public void add(Envelope envelope, ByteBuffer body) {
        if (body.remaining() <= core.options.partBytes()) {
            add(Message.of(envelope, body));
            return;
        }
        try (Upload upload = new Upload(core, body.remaining())) {
            upload.append(body.duplicate());
            add(upload.toMessage(envelope));
        }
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
            topic.feed(core).send(topic.laneFor(one.envelope), one.entry, one.envelope, delayMillis);
            session.publishedTo(topic);
        }
        close();
        core.runChores();
    }

    /** Commits to a partition of the sender's choice. */
    public Receipt commitTo(int partition, long delayMillis) {
        Topic topic = begin();
        long offset = topic.requirePartition(partition).endOffset();
        session.partitions().sendingTo(topic, partition);
        for (Staged one : staged) {
            topic.feed(core).send(partition, one.entry, one.envelope, delayMillis);
            session.publishedTo(topic);
        }
        long locator = delayMillis > 0 ? 0 : Locators.of(Locators.serialOf(core, topic, partition), offset);
        close();
        core.runChores();
        return new Receipt(partition, offset, locator);
    }

    /**
     * Makes the messages {@link PreparedMessages}, each bound for a partition. The receipt names them as such.
     *
     * @param checkAfterMillis how long the owner has before it is first asked
     */
    public Receipt prepare(int partition, String owner, long checkAfterMillis) {
        Topic topic = begin();
        topic.requirePartition(partition);
        long first = topic.sequence(Topic.PREPARED_LANE).endOffset();
        long offset = first;
        for (Staged one : staged) {
            long tag = PreparedMessages.tagOf(owner, partition);
            Entry entry = one.entry.moved(core.nowMillis, core.nowMillis + checkAfterMillis, tag);
            core.record(new PartitionChanges.Prepared(topic, offset++, entry));
            session.publishedTo(topic);
        }
        topic.feed(core).scheduleChecks();
        close();
        return new Receipt(partition, first, Locators.of(Locators.serialOf(core, topic, Topic.PREPARED_LANE), first));
    }

    /** Gives up whatever has not been committed. */
    @Override
    public void close() {
        core.unpin(pinned);
        pinned.clear();
        staged.clear();
        keptCount = 0;
    }

    private Topic begin() {
        core.beginCommand();
        Topic topic = target.get();
        session.count(Traffic.Event.PUBLISHED, staged.size());
        return topic;
    }

    private void pin(BlobRef blob) {
        core.pin(blob);
        pinned.add(blob);
    }
}
