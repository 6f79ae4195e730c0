package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.group.leases.GroupLeases;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gets a group ready to be popped in a topic: it needs an offset in every partition, and its leases. */
final class Joining {
    /** How long a partition counts as new. It covers the time that a consumer takes to hear of a new topic. */
    private static final long YOUNG_MILLIS = Duration.ofMinutes(10).toMillis();

    private final PopServices services;
    private final Group group;
    private final Topic topic;
    private final Task task;

    /** Where the partitions without an offset are to start, as far as that has been found. */
    private final Map<Integer, Long> starts = new TreeMap<>();

    private @Nullable GroupLeases joined;
    private int joinedVersion;

    Joining(PopServices services, Group group, Topic topic, Task task) {
        this.services = services;
        this.group = group;
        this.topic = topic;
        this.task = task;
    }

    /** Returns the group's offsets once it is ready, or null until the task is woken. */
    @Nullable
    ConsumerOffsets join(boolean fromFirst) throws IOException {
        GroupServices groups = services.groups();
        ConsumerOffsets offsets = group.offsetsIn(topic);
        if (offsets != null) {
            groups.commits().recordHeldBack(offsets);
            if (offsets.isPopped()
                    && offsets.requireLeases().equals(joined)
                    && offsets.requireLeases().version() == joinedVersion) {
                return offsets;
            }
        }
        long priceBytes = (offsets == null ? ConsumerOffsets.priceOf(topic.partitionCount()) : 0)
                + (offsets == null || offsets.leases() == null ? GroupLeases.priceOf(topic.partitionCount()) : 0);
        groups.budget().requireReserve(priceBytes, "a group's leases in another topic");
        if (!findStarts(offsets, fromFirst)) {
            return null;
        }
        for (int lane = 0; lane < topic.partitionCount(); lane++) {
            ConsumerOffsets.Commit commit = offsets == null ? null : offsets.commitIn(lane);
            // A pop has no place of its own, so it has followed a reset at once.
            if (commit == null || commit.reset()) {
                groups.commits()
                        .record(
                                group,
                                topic,
                                lane,
                                commit == null ? Objects.requireNonNull(starts.get(lane)) : commit.offset(),
                                false);
            }
        }
        starts.clear();
        offsets = Objects.requireNonNull(group.offsetsIn(topic));
        if (!offsets.isPopped()) {
            services.record(groups.table().readBy(offsets, true));
        }
        joined = offsets.requireLeases();
        joinedVersion = joined.version();
        return offsets;
    }

    /** A group that has read other partitions gets all that came since, and dead letters have been kept for their reader. */
    private boolean findStarts(@Nullable ConsumerOffsets offsets, boolean fromFirst) throws IOException {
        boolean takesAll = fromFirst || services.groups().coordinator().ownsTopic(topic.name());
        long cameMillis = offsets == null ? services.nowMillis() : offsets.sinceMillis();
        for (int lane = 0; lane < topic.partitionCount(); lane++) {
            if ((offsets != null && offsets.commitIn(lane) != null) || starts.containsKey(lane)) {
                continue;
            }
            Sequence partition = topic.partition(lane);
            long start = takesAll ? 0 : task.readerOf(partition).offsetAt(cameMillis - YOUNG_MILLIS);
            if (start > 0) {
                start = offsets == null
                        ? partition.endOffset()
                        : task.readerOf(partition).offsetAt(cameMillis);
            }
            if (start < 0) {
                return false;
            }
            starts.put(
                    lane,
                    Math.min(
                            partition.endOffset(),
                            partition.nextKept(
                                    Math.max(start, topic.spreadCopies().end(lane)))));
        }
        return true;
    }
}
