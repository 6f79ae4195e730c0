package dev.braidmq.engine.group;

import dev.braidmq.engine.group.leases.GroupLeases;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.OffsetSet;

/** The records of groups that read by POP. */
public final class LeaseChanges {
    private LeaseChanges() {}

    static void register(RecordTypes types, GroupTable groups, DestinationTable destinations) {
        types.add(Opened.TYPE, 2, in -> Opened.read(in, groups, destinations));
        types.add(Leased.TYPE, 2, in -> Leased.read(in, groups, destinations));
        types.add(Acknowledged.TYPE, 2, in -> Acknowledged.read(in, groups, destinations));
        types.add(GivenUp.TYPE, 2, in -> GivenUp.read(in, groups, destinations));
        types.add(Restored.TYPE, 2, in -> Restored.read(in, groups, destinations));
        types.add(ModeSet.TYPE, 2, in -> ModeSet.read(in, groups, destinations));
    }

    static void snapshot(Snapshot changes, DestinationTable destinations, ConsumerOffsets offsets) {
        GroupLeases leases = offsets.leases();
        if (leases != null) {
            changes.add(new Opened(destinations, offsets, leases.head()));
            leases.partitions()
                    .forEach((lane, partition) -> changes.add(
                            new Restored(offsets, lane, partition.copyOfTaken(), partition.copyOfLeased())));
        }
    }

    /** A group began to read a topic by POP, or changed between that and pulling. */
    public record Opened(DestinationTable destinations, ConsumerOffsets offsets, GroupLeases.Head head)
            implements Change {
        static final int TYPE = 210;

        static Opened read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new Opened(
                    destinations,
                    GroupChanges.readOffsets(in, groups, destinations),
                    new GroupLeases.Head(in.number(), in.flag(), in.number(), in.number()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            GroupChanges.writeOffsets(out, offsets);
            out.number(head.id())
                    .flag(head.isPopped())
                    .number(head.leastPopMillis())
                    .number(head.newestPopMillis());
        }

        @Override
        public void apply() {
            destinations.useId(head.id());
            offsets.openLeases(destinations.index().paged(), head);
        }
    }

    /** Messages got a lease, in place of any that they had. */
    public record Leased(ConsumerOffsets offsets, int lane, OffsetSet messages, PopLease lease) implements Change {
        static final int TYPE = 211;

        static Leased read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            ConsumerOffsets offsets = readPopped(in, groups, destinations);
            return new Leased(
                    offsets,
                    readLane(in, offsets),
                    OffsetSet.read(in),
                    new PopLease(in.number(), in.number(), in.integer()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            GroupChanges.writeOffsets(out, offsets);
            messages.writeTo(out.number(lane));
            out.number(lease.popMillis()).number(lease.untilMillis()).number(lease.attempts());
        }

        @Override
        public void apply() {
            offsets.lease(lane, messages, lease);
        }
    }

    /** A group finished messages. Its committed offset moves to the first that it has not finished. */
    public record Acknowledged(ConsumerOffsets offsets, int lane, OffsetSet messages) implements Change {
        static final int TYPE = 212;

        static Acknowledged read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            ConsumerOffsets offsets = readPopped(in, groups, destinations);
            return new Acknowledged(offsets, readLane(in, offsets), OffsetSet.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            GroupChanges.writeOffsets(out, offsets);
            messages.writeTo(out.number(lane));
        }

        @Override
        public void apply() {
            offsets.acknowledge(lane, messages);
        }
    }

    /** A partition's leases ended, and its attempts are counted anew, since the paged map had lost some of them. */
    public record GivenUp(ConsumerOffsets offsets, int lane) implements Change {
        static final int TYPE = 213;

        static GivenUp read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            ConsumerOffsets offsets = readPopped(in, groups, destinations);
            return new GivenUp(offsets, readLane(in, offsets));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            GroupChanges.writeOffsets(out, offsets);
            out.number(lane);
        }

        @Override
        public void apply() {
            offsets.requireLeases().giveUpLeases(lane);
        }
    }

    /** In a checkpoint, what a group has taken of a partition, and which of that it has not acknowledged. */
    record Restored(ConsumerOffsets offsets, int lane, OffsetSet taken, OffsetSet leased) implements Change {
        static final int TYPE = 214;

        static Restored read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            ConsumerOffsets offsets = readPopped(in, groups, destinations);
            return new Restored(offsets, readLane(in, offsets), OffsetSet.read(in), OffsetSet.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            GroupChanges.writeOffsets(out, offsets);
            taken.writeTo(out.number(lane));
            leased.writeTo(out);
        }

        @Override
        public void apply() {
            offsets.requireLeases().open(lane).restore(taken, leased);
        }
    }

    /** A group's members were told how to read a topic. */
    public record ModeSet(Group group, String topic, ConsumeMode mode) implements Change {
        static final int TYPE = 215;

        static ModeSet read(FieldReader in, GroupTable groups, DestinationTable destinations) {
            return new ModeSet(
                    GroupChanges.readGroup(in, groups, destinations.readVhost(in)),
                    Fields.readText(in),
                    new ConsumeMode(in.flag() ? ConsumeMode.Kind.POP : ConsumeMode.Kind.PULL, (int) in.number()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            GroupChanges.writeGroup(out, group);
            Fields.writeText(out, topic);
            out.flag(mode.kind() == ConsumeMode.Kind.POP).number(Integer.toUnsignedLong(mode.sharedCount()));
        }

        @Override
        public void apply() {
            group.setMode(topic, mode);
        }
    }

    private static ConsumerOffsets readPopped(FieldReader in, GroupTable groups, DestinationTable destinations) {
        ConsumerOffsets offsets = GroupChanges.readOffsets(in, groups, destinations);
        if (offsets.leases() == null) {
            throw new IllegalArgumentException(offsets.group().describe() + " has never read by POP");
        }
        return offsets;
    }

    private static int readLane(FieldReader in, ConsumerOffsets offsets) {
        int lane = Mailbox.readLane(in);
        if (lane >= offsets.topic().partitionCount()) {
            throw new IllegalArgumentException(offsets.topic().describe() + " has no partition " + lane);
        }
        return lane;
    }
}
