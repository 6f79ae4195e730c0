package dev.braidmq.engine.catalog;

import dev.braidmq.engine.settings.MessageRules;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic.
 *
 * @param retentionMillis the age at which messages may go, or null if there is none
 * @param readers the consumers that read it directly, as a stream
 * @param groups how many channels and consumer groups it has
 * @param maxLag the lag of the one that is furthest behind
 * @param duplicates how many messages it has left out as duplicates since the broker started
 */
public record TopicView(
        String vhost,
        String name,
        Map<String, Value> arguments,
        @Nullable Policy policy,
        @Nullable Policy operatorPolicy,
        MessageRules rules,
        boolean paused,
        @Nullable Long retentionMillis,
        List<Partition> partitions,
        long delayed,
        long oldestAgeMillis,
        int readers,
        int groups,
        long maxLag,
        long duplicates,
        Flow flow) {

    /** What one partition retains. The end is the offset that the next message will get. */
    public record Partition(long firstOffset, long endOffset, long messages, long bodyBytes) {}

    public long messages() {
        return partitions.stream().mapToLong(Partition::messages).sum();
    }

    public long bodyBytes() {
        return partitions.stream().mapToLong(Partition::bodyBytes).sum();
    }
}
