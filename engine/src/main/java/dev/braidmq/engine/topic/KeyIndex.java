package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.value.KeyHash;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a topic's messages by key: a fixed number of buckets, each a sequence in order of arrival, made when first
 * needed. An entry keeps no blob. Its tag is the key's hash, and its deadline the partition in 16 bits and then the
 * offset in 48.
 */
@Durable
public final class KeyIndex {

    static final int FIRST_LANE = 0x8000;
    static final int BUCKETS = 32;

    private static final int OFFSET_BITS = 48;

    private final Topic topic;

    KeyIndex(Topic topic) {
        this.topic = topic;
    }

    /** It is short to keep the log small. A match is verified against the message anyway. */
    public static long hashOf(String key) {
        return KeyHash.of(key) >>> 29;
    }

    /**
     * A message with more keys than there are buckets gets one entry in each that it needs, which stands for any key.
     */
    static List<Long> hashesOf(List<String> keys) {
        List<Long> hashes = new ArrayList<>(2);
        for (int i = 0; i < keys.size(); i++) {
            long ofKey = hashOf(keys.get(i));
            Long hash = keys.size() > BUCKETS ? bucketOf(ofKey) : ofKey;
            if (!hashes.contains(hash)) {
                hashes.add(hash);
            }
        }
        return hashes;
    }

    /** Whether an entry of a key's bucket may lead to a message with that key. */
    public static boolean mayMatch(Entry entry, long hash) {
        return entry.tag() == hash || entry.tag() == bucketOf(hash);
    }

    public static int bucketOf(long hash) {
        return (int) hash & (BUCKETS - 1);
    }

    public static int laneOf(Entry entry) {
        return (int) (entry.deadlineMillis() >>> OFFSET_BITS);
    }

    public static long offsetOf(Entry entry) {
        return entry.deadlineMillis() & ((1L << OFFSET_BITS) - 1);
    }

    public @Nullable Sequence bucket(int bucket) {
        return topic.index().find(topic.sequenceId(FIRST_LANE + bucket));
    }

    List<Sequence> buckets() {
        return IntStream.range(0, BUCKETS)
                .mapToObj(this::bucket)
                .filter(Objects::nonNull)
                .toList();
    }

    boolean isEmpty() {
        return buckets().stream().allMatch(bucket -> bucket.size() == 0);
    }

    /** Whether the message that an entry leads to is still there. */
    public boolean isLive(Entry entry) {
        return laneOf(entry) < topic.partitionCount() && topic.keeps(laneOf(entry), offsetOf(entry));
    }

    @Applies
    void add(long hash, int lane, long offset, long timeMillis) {
        Sequence bucket = topic.index().open(topic.sequenceId(FIRST_LANE + bucketOf(hash)));
        if (bucket.endOffset() == 0) {
            topic.recount();
        }
        long place = (long) lane << OFFSET_BITS | offset;

        bucket.append(bucket.endOffset(), new Entry(BlobRef.NONE, false, 0, timeMillis, place, hash));
    }

    @Applies
    void trim(int number, long toOffset) {
        Sequence bucket = number < BUCKETS ? bucket(number) : null;
        if (bucket != null) {
            bucket.release(OffsetSet.of(0, Math.min(toOffset, bucket.endOffset())), 0);
        }
    }
}
