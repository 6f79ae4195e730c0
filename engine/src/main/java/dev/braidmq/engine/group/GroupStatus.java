package dev.braidmq.engine.group;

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
     * @param readTo the offset below which messages have been handed out, as far as the broker knows since it started
     */
    public record Progress(String topic, int partition, long committed, long readTo, long startOffset, long endOffset) {
        /** Returns how many kept messages the group has not finished. */
        public long lag() {
            return endOffset - Math.max(committed, startOffset);
        }
    }

    public long lag() {
        return progress.stream().mapToLong(Progress::lag).sum();
    }

    static GroupStatus of(Group group, GroupCoordinator coordinator, OffsetCommits commits) {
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
                progress.add(new Progress(
                        name,
                        lane,
                        commit == null ? ConsumerOffsets.NONE : commit.offset(),
                        offsets == null ? 0 : commits.readTo(offsets, lane),
                        topic.partition(lane).nextKept(ConsumerOffsets.floorFor(offsets, topic, lane)),
                        topic.endOffset(lane)));
            }
        }
        return new GroupStatus(group.name(), group.settings(), progress, members, coordinator.warning(group));
    }
}
