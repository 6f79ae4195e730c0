package dev.braidmq.engine.partition;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.PendingRead;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.topic.KeyIndex;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicMessages;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks through one bucket of a {@link KeyIndex}, newest first, and checks each candidate against its message. */
final class KeySearch implements PendingRead.Step<List<TopicMessage>> {

    private static final long UNKNOWN = -1;

    private final TopicMessages messages;
    private final MessageBlobs blobs;
    private final Topic topic;
    private final Partitions.KeyQuery query;
    private final long hash;
    private final List<TopicMessage> found = new ArrayList<>();

    /** All from here on has been looked at. */
    private long above = UNKNOWN;

    KeySearch(TopicMessages messages, MessageBlobs blobs, Topic topic, Partitions.KeyQuery query) {
        this.messages = messages;
        this.blobs = blobs;
        this.topic = topic;
        this.query = query;
        this.hash = KeyIndex.hashOf(query.key());
    }

    @Override
    public @Nullable List<TopicMessage> attempt(Task pending) throws IOException {
        topic.requireExists();
        Sequence bucket = topic.keys().bucket(KeyIndex.bucketOf(hash));
        if (bucket == null) {
            return List.of();
        }
        SequenceReader reader = pending.readerOf(bucket);
        if (above == UNKNOWN) {
            above = reader.offsetAt(Math.min(query.toMillis(), Long.MAX_VALUE - 1) + 1);
        }
        if (above == UNKNOWN || !scan(bucket, reader, pending)) {
            return null;
        }
        // Retention went on meanwhile.
        found.removeIf(message -> !topic.keeps(message.partition(), message.offset()));
        return found;
    }

    /** Returns whether the search is over. */
    private boolean scan(Sequence bucket, SequenceReader entries, Task pending) throws IOException {
        long first = bucket.nextKept(0);
        for (Slice slice = Slice.counted(); above > first && found.size() < query.limit(); above--) {
            if (slice.isOverAfter(Slice.LOOK)) {
                pending.postpone();
                return false;
            }
            if (bucket.nextKept(above - 1) != above - 1) {
                continue;
            }
            Entry entry = entries.entry(above - 1);
            if (entry == null) {
                return false;
            }
            if (entry.timeMillis() < query.fromMillis()) {
                break;
            }
            if (KeyIndex.mayMatch(entry, hash) && topic.keys().isLive(entry) && !verify(entry, pending)) {
                return false;
            }
        }
        return true;
    }

    /** Returns false if it must wait for the disk. */
    private boolean verify(Entry candidate, Task pending) throws IOException {
        int lane = KeyIndex.laneOf(candidate);
        SequenceReader partition = pending.readerOf(topic.partition(lane));
        TopicMessage read = messages.read(topic, lane, KeyIndex.offsetOf(candidate), partition);
        if (read == null) {
            return false;
        }
        Envelope envelope = read.message().envelope();
        if (blobs.dialectOf(envelope).keys(envelope).contains(query.key())) {
            found.add(read.detached());
        }
        return true;
    }
}
