package dev.braidmq.engine.topic;

import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes a topic's messages by age and by size. An age that nobody asked for spares what readers have yet to finish.
 */
public final class TopicRetention {
    /** What retention needs of consumer groups. */
    public interface Groups {
        /** Whether a topic is a group's own, for its retries or its dead letters. */
        boolean ownsTopic(String name);
        /** Records the commits that are being held back, so that what they finish does not count as lost. */
        void recordCommits(Topic topic);
    }

    private static final Logger LOG = LoggerFactory.getLogger(TopicRetention.class);

    private static final long GROUPS_RETENTION_MILLIS = Duration.ofDays(3).toMillis();
    private static final long FIRST_USE_RETENTION_MILLIS = Duration.ofHours(1).toMillis();

    private static final long UNFINISHED_CHECK_MILLIS = 5000;

    private final Recorder recorder;
    private final Statistics statistics;
    private final Groups groups;
    private final Topic topic;
    private final Task task;
    private final KeyTrimmer keyTrimmer;

    TopicRetention(
            Recorder recorder, Statistics statistics, Groups groups, Topic topic, Task task, KeyTrimmer keyTrimmer) {
        this.recorder = recorder;
        this.statistics = statistics;
        this.groups = groups;
        this.topic = topic;
        this.task = task;
        this.keyTrimmer = keyTrimmer;
    }

    /**
     * Returns the age at which a message may go, or {@link QueueSettings#NONE}. A stream has only the limits that it is
     * given.
     */
    public static long maxAgeMillis(Topic topic) {
        if (topic.settings().maxAgeMillis() != QueueSettings.NONE || !topic.isMadeOnFirstUse()) {
            return topic.settings().maxAgeMillis();
        }
        return topic.isMadeForGroups() ? GROUPS_RETENTION_MILLIS : FIRST_USE_RETENTION_MILLIS;
    }

    /**
     * Returns by how much a topic's partitions together are over the size limit, which is negative if there is room.
     */
    public static long excessBytes(Topic topic) {
        long excess = -topic.settings().maxBytes();
        for (int lane = 0; topic.settings().maxBytes() != QueueSettings.NONE && lane < topic.partitionCount(); lane++) {
            excess += topic.partition(lane).bodyBytes();
        }
        return excess;
    }

    /** Hears that a message has arrived. */
    void arrived() {
        if (excessBytes(topic) > 0) {
            task.wake();
        }
        task.wakeAt(expiryOf(task.nowMillis()));
    }

    /** Does a bounded amount, and sees to it that its task is woken when there is more. */
    void enforce() {
        long excessBytes = excessBytes(topic);
        if (excessBytes <= 0 && maxAgeMillis(topic) == QueueSettings.NONE) {
            return;
        }
        for (int lane = 0; !topic.isDeleted() && lane < topic.partitionCount() && task.beginStep(); lane++) {
            try {
                excessBytes -= trim(lane, Math.min(excessBytes, bytesOverShare(lane)));
            } catch (IOException e) {
                // The store has reported it.
                LOG.debug("Retention waits at a page that cannot be read", e);
                task.wakeAfter(Task.RETRY_MILLIS);
            }
        }
    }

    /** A topic that is over its size limit takes nothing from a partition that is within an equal share of it. */
    private long bytesOverShare(int lane) {
        return topic.partition(lane).bodyBytes() - topic.settings().maxBytes() / topic.partitionCount();
    }

    /** Removes the oldest messages up to an excess, and then those that are too old and may go. Returns their bytes. */
    private long trim(int lane, long excessBytes) throws IOException {
        Sequence partition = topic.partition(lane);
        OffsetSet trimmed = new OffsetSet();
        long trimmedBytes = 0;
        long damagedBytes = 0;
        long finishedTo = finishedByGroups(lane);
        for (long from = 0; ; ) {
            boolean tooLarge = trimmedBytes + damagedBytes < excessBytes;
            long oldest = partition.nextKept(from);
            long offset = oldest;
            if (!tooLarge && keepsUnfinished()) {
                offset = nextFinished(lane, from);
                offset = offset < finishedTo ? offset : partition.endOffset();
            }
            if (offset > oldest) {
                // Nothing says when a reader finishes an old message, as that would cost every acknowledgement.
                task.wakeAfter(UNFINISHED_CHECK_MILLIS);
            }
            Entry entry;
            try {
                entry = offset < partition.endOffset()
                        ? task.readerOf(partition).entry(offset)
                        : null;
            } catch (DamageException reported) {
                // The page stays until it is given up, and newer messages must not go in its place.
                damagedBytes += partition.estimateBodyBytes(partition.pageOf(offset));
                from = partition.pageOf(offset).endOffset();
                task.wakeAfter(Task.RETRY_MILLIS);
                continue;
            }
            if (entry == null) {
                break;
            }
            long expiryMillis = expiryOf(entry.timeMillis());
            if (expiryMillis > task.nowMillis() && !tooLarge) {
                task.wakeAt(expiryMillis);
                break;
            }
            if (trimmed.size() == Slice.MAX_DECISIONS) {
                task.postpone();
                break;
            }
            statistics.countDropped(topic.vhost(), tooLarge ? DropReason.TOPIC_SIZE : DropReason.TOPIC_AGE, 1);
            trimmed.add(offset);
            trimmedBytes += entry.bodyBytes();
            from = offset + 1;
        }
        if (!trimmed.isEmpty()) {

            groups.recordCommits(topic);
            recorder.record(new TopicChanges.Trimmed(topic, lane, trimmed, trimmedBytes));
            keyTrimmer.request();
        }
        return trimmedBytes + damagedBytes;
    }

    /** Returns when a message that arrived at a time is old enough to go, which may be never. */
    private long expiryOf(long arrivalMillis) {
        long ageMillis = maxAgeMillis(topic);
        return ageMillis == QueueSettings.NONE ? Durations.NEVER : arrivalMillis + ageMillis;
    }

    /** Whether age spares what channels and groups have yet to finish. An age that was asked for spares nothing. */
    private boolean keepsUnfinished() {
        return topic.settings().maxAgeMillis() == QueueSettings.NONE
                && (waitsForChannels()
                        || !topic.channels().isEmpty()
                        || !topic.followers().isEmpty());
    }

    /** Returns the first kept offset, at or after one, that every channel has finished; or the end. */
    private long nextFinished(int lane, long from) {
        Sequence partition = topic.partition(lane);
        long offset = from;
        for (long before = -1; offset != before; ) {
            before = offset;
            offset = partition.nextKept(offset);
            for (Channel channel : topic.channels().all()) {
                offset = channel.partitionCursor(lane).nextSettled(offset);
            }
            if (offset >= (waitsForChannels() ? topic.channels().handedTo(lane) : partition.endOffset())) {
                return partition.endOffset();
            }
        }
        return offset;
    }

    /**
     * Whether it keeps what no channel has been handed. One made for channels does until it has a reader of any kind, and
     * so do a group's retries and dead letters.
     */
    private boolean waitsForChannels() {
        boolean awaitsReader = topic.isMadeOnFirstUse() && (!topic.isMadeForGroups() || groups.ownsTopic(topic.name()));
        return topic.channels().hasClients()
                || (awaitsReader
                        && topic.followers().isEmpty()
                        && topic.channels().isEmpty());
    }

    /** Returns the offset below which every group has finished, however long it has been away. */
    private long finishedByGroups(int lane) {
        long offset = Long.MAX_VALUE;
        for (TopicFollower follower : topic.followers()) {
            offset = Math.min(offset, follower.finishedTo(lane));
        }
        return offset;
    }
}
