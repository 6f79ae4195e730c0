package dev.braidmq.engine.group;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;
import java.util.Map;

/** The records of groups and their offsets. */
public final class GroupChanges {
    private GroupChanges() {}

    static void register(RecordTypes types, GroupTable groups, DestinationTable destinations) {
        types.add(GroupSet.TYPE, in -> GroupSet.read(in, groups, destinations));
        types.add(GroupDeleted.TYPE, in -> GroupDeleted.read(in, groups, destinations));
        types.add(AttributesSet.TYPE, in -> AttributesSet.read(in, groups, destinations));
        types.add(Committed.TYPE, in -> Committed.read(in, groups, destinations));
        types.add(Seen.TYPE, in -> Seen.read(in, groups, destinations));
        types.add(OffsetsRestored.TYPE, in -> OffsetsRestored.read(in, groups, destinations));
        types.add(OffsetsDeleted.TYPE, in -> OffsetsDeleted.read(in, groups, destinations));
        types.add(BarrierSet.TYPE, in -> BarrierSet.read(in, groups, destinations));
    }

    public record GroupSet(GroupTable groups, Vhost vhost, String name, GroupSettings settings, List<String> sources)
            implements Change {
        static final int TYPE = 73;

        static GroupSet read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new GroupSet(
                    groups,
                    destinations.readVhost(in),
                    Fields.readText(in),
                    new GroupSettings(in.flag(), in.integer()),
                    Fields.readTexts(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, name);
            Fields.writeTexts(out.flag(settings.enabled()).number(settings.maxRetries()), sources);
        }

        @Override
        public void apply() {
            groups.set(vhost, name, settings, sources);
        }
    }

    record GroupDeleted(GroupTable groups, Group group) implements Change {
        static final int TYPE = 74;

        static GroupDeleted read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new GroupDeleted(groups, readGroup(in, groups, destinations.readVhost(in)));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeGroup(out, group);
        }

        @Override
        public void apply() {
            groups.delete(group);
        }
    }

    public record AttributesSet(Group group, Map<String, Value> attributes) implements Change {
        static final int TYPE = 136;

        static AttributesSet read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new AttributesSet(readGroup(in, groups, destinations.readVhost(in)), Fields.readTable(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeGroup(out, group);
            Fields.writeTable(out, attributes);
        }

        @Override
        public void apply() {
            group.setAttributes(attributes);
        }
    }

    /** A group's offset in a partition was set: by a reader, or by a reset that readers have yet to follow. */
    record Committed(Topic topic, Group group, int lane, long offset, boolean reset, long seenMillis)
            implements Change {
        static final int TYPE = 75;

        static Committed read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            Topic topic = destinations.read(in, Topic.class);
            Group group = readGroup(in, groups, topic.vhost());
            int lane = Mailbox.readLane(in);
            if (lane >= topic.partitionCount()) {
                throw new IllegalArgumentException(topic.describe() + " has no partition " + lane);
            }
            return new Committed(topic, group, lane, in.number(), in.flag(), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id()), group.name());
            out.number(lane).number(offset).flag(reset).number(seenMillis);
        }

        @Override
        public void apply() {
            ConsumerOffsets offsets = group.openOffsets(topic, seenMillis);
            offsets.seen(seenMillis);
            offsets.commit(lane, offset, reset);
        }
    }

    /** A group that commits nothing was still reading a topic. */
    record Seen(Topic topic, Group group, long seenMillis) implements Change {
        static final int TYPE = 76;

        static Seen read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            Topic topic = destinations.read(in, Topic.class);
            return new Seen(topic, readGroup(in, groups, topic.vhost()), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id()), group.name());
            out.number(seenMillis);
        }

        @Override
        public void apply() {
            ConsumerOffsets offsets = group.offsetsIn(topic);
            if (offsets != null) {
                offsets.seen(seenMillis);
            }
        }
    }

    /** In a checkpoint, what a group's commits do not say of its time in a topic. */
    record OffsetsRestored(ConsumerOffsets offsets, long sinceMillis, long lostCount) implements Change {
        static final int TYPE = 131;

        static OffsetsRestored read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new OffsetsRestored(readOffsets(in, groups, destinations), in.number(), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeOffsets(out, offsets);
            out.number(sinceMillis).number(lostCount);
        }

        @Override
        public void apply() {
            offsets.restore(sinceMillis, lostCount);
        }
    }

    /** A group gave up its offsets in a topic, which no longer keeps anything for it. */
    record OffsetsDeleted(ConsumerOffsets offsets) implements Change {
        static final int TYPE = 132;

        static OffsetsDeleted read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new OffsetsDeleted(readOffsets(in, groups, destinations));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeOffsets(out, offsets);
        }

        @Override
        public void apply() {
            offsets.delete();
        }
    }

    /**
     * After a spread, a group gets nothing beyond these offsets until it has reached them all. Producers choose
     * partitions their own way, so a newer message could otherwise overtake the spread backlog of its key.
     */
    public record BarrierSet(ConsumerOffsets offsets, List<Long> barrier) implements Change {
        static final int TYPE = 104;

        static BarrierSet read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new BarrierSet(readOffsets(in, groups, destinations), Fields.readNumbers(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeOffsets(out, offsets);
            Fields.writeNumbers(out, barrier);
        }

        @Override
        public void apply() {
            offsets.setBarrier(barrier);
        }
    }

    static void writeGroup(FieldWriter out, Group group) {
        Fields.writeText(out, group.vhost().name());
        Fields.writeText(out, group.name());
    }

    static Group readGroup(FieldReader in, GroupTable groups, Vhost vhost) {
        String name = Fields.readText(in);
        Group group = groups.find(vhost, name);
        if (group == null) {
            throw new IllegalArgumentException("there is no group '" + name + "'");
        }
        return group;
    }

    static void writeOffsets(FieldWriter out, ConsumerOffsets offsets) {
        Fields.writeText(out.number(offsets.topic().id()), offsets.group().name());
    }

    static ConsumerOffsets readOffsets(FieldReader in, GroupTable groups, DestinationTable destinations) {
        Topic topic = destinations.read(in, Topic.class);
        ConsumerOffsets offsets = readGroup(in, groups, topic.vhost()).offsetsIn(topic);
        if (offsets == null) {
            throw new IllegalArgumentException("no such group reads " + topic.describe());
        }
        return offsets;
    }
}
