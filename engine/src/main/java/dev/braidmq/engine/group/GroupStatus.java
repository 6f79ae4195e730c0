package dev.braidmq.engine.group;

import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.topic.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A group at one moment.
 *
 * @param progress one for each partition of every topic that it has an offset in or that a member reads
 * @param warning set while its members subscribe differently, so that messages are being skipped
 */
public record GroupStatus(
        String name,
        GroupSettings settings,
        List<Progress> progress,
        List<GroupMember> members,
        @Nullable String warning) {

    /**
     * How far the group has come in one partition.
     *
     * @param committed the offset below which all is finished, or -1 if it has none
     * @param readTo the offset below which messages have been handed out, as far as the broker knows since it started. Under
     *     POP it is as if the finished messages came first, and then the invisible ones.
     * @param acknowledgedAhead how many messages beyond the committed offset POP has finished
     */
    public record Progress(
            String topic,
            int partition,
            long committed,
            long readTo,
            long startOffset,
            long endOffset,
            long acknowledgedAhead) {
        /** Returns how many kept messages the group has not finished. */
        public long lag() {
            return Math.max(0, endOffset - Math.max(committed, startOffset) - acknowledgedAhead);
        }

        /** Returns how many of those have been handed out. */
        public long inFlight() {
            return Math.max(0, readTo - (endOffset - lag()));
        }
    }

    public long lag() {
        return progress.stream().mapToLong(Progress::lag).sum();
    }

    static GroupStatus of(Group group, GroupCoordinator coordinator, OffsetCommits commits, long nowMillis) {
        List<GroupMember> members = coordinator.members(group);
        Set<String> names = new TreeSet<>();
        group.allOffsets().forEach(offsets -> names.add(offsets.topic().name()));
        members.stream()
                .filter(GroupMember::sharesWork)
                .forEach(member -> names.addAll(member.expressions().keySet()));
        List<Progress> progress = new ArrayList<>();
        for (String name : names) {
            Topic topic = Topic.in(group.vhost(), name);
            ConsumerOffsets offsets = group.offsetsIn(topic);
            for (int lane = 0; topic != null && lane < topic.partitionCount(); lane++) {
                ConsumerOffsets.Commit commit = offsets == null ? null : offsets.commitIn(lane);
                PartitionLeases taken = offsets == null ? null : offsets.leasesIn(lane);
                progress.add(new Progress(
                        name,
                        lane,
                        commit == null ? ConsumerOffsets.NONE : commit.offset(),
                        offsets == null ? 0 : readTo(offsets, lane, commits, nowMillis),
                        topic.partition(lane).nextKept(ConsumerOffsets.floorFor(offsets, topic, lane)),
                        topic.endOffset(lane),
                        taken == null ? 0 : taken.acknowledgedCount()));
            }
        }
        return new GroupStatus(group.name(), group.settings(), progress, members, coordinator.warning(group));
    }

    private static long readTo(ConsumerOffsets offsets, int lane, OffsetCommits commits, long nowMillis) {
        return offsets.isPopped()
                ? offsets.topic().endOffset(lane) - offsets.lagIn(lane) + offsets.invisibleCount(lane, nowMillis)
                : commits.readTo(offsets, lane);
    }
}
