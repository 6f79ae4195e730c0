package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks through one bucket of a {@link KeyIndex}, newest first, and checks each candidate against its message. */
final class KeySearch implements Errand.Step<List<TopicMessage>> {
    private static final long UNKNOWN = -1;

    private final Core core;
    private final Errand<?> errand;
    private final Topic topic;
    private final Partitions.KeyQuery query;
    private final long hash;
    private final List<TopicMessage> found = new ArrayList<>();
    private final Map<Integer, SequenceReader> partitions = new HashMap<>();
    private @Nullable SequenceReader reader;

    /** All from here on has been looked at. */
    private long above = UNKNOWN;

    KeySearch(Core core, Errand<?> errand, Topic topic, Partitions.KeyQuery query) {
        this.core = core;
        this.errand = errand;
        this.topic = topic;
        this.query = query;
        this.hash = KeyIndex.hashOf(query.key());
    }

    @Override
    public @Nullable List<TopicMessage> attempt() throws IOException {
        topic.requireExists();
        Sequence bucket = topic.keys.bucket(KeyIndex.bucketOf(hash));
        if (bucket == null) {
            return List.of();
        }
        if (reader == null) {
            reader = core.store.reader(bucket, errand::wake);
        }
        if (above == UNKNOWN) {
            above = reader.offsetAt(Math.min(query.toMillis(), Long.MAX_VALUE - 1) + 1);
        }
        if (above == UNKNOWN || !scan(bucket, reader)) {
            return null;
        }
        // Retention went on meanwhile.
        found.removeIf(message -> !topic.keeps(message.partition(), message.offset()));
        return found;
    }

    /** Returns whether the search is over. */
    private boolean scan(Sequence bucket, SequenceReader entries) throws IOException {
        long first = bucket.nextKept(0);
        for (int steps = 0; above > first && found.size() < query.limit(); above--, steps++) {
            if (steps == Chore.ENTRY_SLICE) {
                core.agenda.postpone(errand);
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
            if (KeyIndex.mayMatch(entry, hash) && topic.keys.isLive(entry) && !verify(entry)) {
                return false;
            }
        }
        return true;
    }

    /** Returns false if it must wait for the disk. */
    private boolean verify(Entry candidate) throws IOException {
        int lane = KeyIndex.laneOf(candidate);
        SequenceReader partition =
                partitions.computeIfAbsent(lane, absent -> core.store.reader(topic.partition(lane), errand::wake));
        TopicMessage read = TopicMessage.read(core, topic, lane, KeyIndex.offsetOf(candidate), partition);
        if (read == null) {
            return false;
        }
        Envelope envelope = read.message().envelope();
        if (core.dialectOf(envelope).keys(envelope).contains(query.key())) {
            found.add(read.detached());
        }
        return true;
    }
}
