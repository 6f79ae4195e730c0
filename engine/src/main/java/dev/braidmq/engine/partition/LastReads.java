package dev.braidmq.engine.partition;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.topic.Topic;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Where one session last read in topics that have fences, which is how a fence knows of readers that commit nothing.
 */
final class LastReads {

    private static final int MAX_REMEMBERED_READERS = 256;

    private record Reader(String group, long topicId) {}

    /** A session's reads of one topic in a group's name, since it began or first met the topic's present width. */
    static final class Reads {
        /** That of the last read of each partition, or {@link ConsumerOffsets#NONE}. */
        final long[] offsets;

        final long sinceMillis;

        private Reads(long[] known, int partitions, long sinceMillis) {
            this.offsets = Arrays.copyOf(known, partitions);
            this.sinceMillis = sinceMillis;
            Arrays.fill(offsets, known.length, partitions, ConsumerOffsets.NONE);
        }
    }

    private final EngineClock clock;

    /** The one used longest ago comes first. */
    private final Map<Reader, Reads> reads = new LinkedHashMap<>(0, 0.75f, true);

    LastReads(EngineClock clock) {
        this.clock = clock;
    }

    /** Returns the session's last reads of a topic, for the caller to update. */
    Reads of(String group, Topic topic) {
        Reader reader = new Reader(group, topic.id());
        Reads last = reads.get(reader);
        if (last == null || last.offsets.length < topic.partitionCount()) {
            long[] known = last == null ? new long[0] : last.offsets;
            last = new Reads(known, topic.partitionCount(), clock.exactUptimeMillis());
            reads.put(reader, last);
            if (reads.size() > MAX_REMEMBERED_READERS) {
                reads.remove(reads.keySet().iterator().next());
            }
        }
        return last;
    }
}
