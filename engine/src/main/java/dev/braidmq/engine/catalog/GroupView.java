package dev.braidmq.engine.catalog;

import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.settings.MessageRules;
import dev.braidmq.engine.stats.Flow;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An NSQ channel or a RocketMQ consumer group, on one topic.
 *
 * @param mode how a group last read the topic. A channel has none.
 * @param assignedMode how its members are told to read it, if they ask
 * @param lost messages that a limit on the topic removed before it had finished them
 * @param awayMillis how long it has been without consumers
 * @param warning set while its members subscribe differently, so that messages are being skipped
 */
public record GroupView(
        String vhost,
        String topic,
        String name,
        Kind kind,
        ConsumeMode.@Nullable Kind mode,
        ConsumeMode.@Nullable Kind assignedMode,
        MessageRules rules,
        boolean paused,
        Backlog backlog,
        long lost,
        long awayMillis,
        @Nullable String warning,
        List<Partition> partitions,
        Flow flow) {

    private static final long LONG_AWAY_MILLIS = Duration.ofDays(1).toMillis();

    /** Whether it makes its topic keep messages that nobody has come for in a long time. */
    public boolean isAbandoned() {
        return awayMillis >= LONG_AWAY_MILLIS && backlog.unfinished() > 0;
    }

    public enum Kind {
        CHANNEL,
        GROUP;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Its progress through one partition. The offset is that of the oldest message that it has not finished. */
    public record Partition(long offset, long endOffset, long lag) {}
}
