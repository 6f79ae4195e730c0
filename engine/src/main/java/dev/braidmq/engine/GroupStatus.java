package dev.braidmq.engine;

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

    static GroupStatus of(Group group) {
        Set<String> names = new TreeSet<>();
        group.positions.keySet().forEach(topic -> names.add(topic.name));
        group.members.values().stream()
                .filter(GroupMember::sharesWork)
                .forEach(member -> names.addAll(member.expressions().keySet()));
        List<Progress> progress = new ArrayList<>();
        for (String name : names) {
            Topic topic = group.vhost.topics.get(name);
            for (int lane = 0; topic != null && lane < topic.partitionCount(); lane++) {
                Position.Mark mark = Offsets.markOf(group, topic, lane);
                progress.add(new Progress(
                        name,
                        lane,
                        mark == null ? Position.NONE : mark.offset,
                        mark == null ? 0 : mark.readTo,
                        topic.partition(lane).nextKept(topic.floorFor(lane, group.name)),
                        topic.endOffset(lane)));
            }
        }
        return new GroupStatus(
                group.name, group.settings, progress, List.copyOf(group.members.values()), group.warning);
    }
}
