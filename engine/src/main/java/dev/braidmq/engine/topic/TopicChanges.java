package dev.braidmq.engine.topic;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.OffsetSet;
import java.util.Map;

/** The records of topics and their partitions. */
public final class TopicChanges {
    private TopicChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(Declared.TYPE, in -> Declared.read(in, destinations));
        types.add(MadeOnFirstUse.TYPE, in -> MadeOnFirstUse.read(in, destinations));
        types.add(KeptAsStream.TYPE, in -> KeptAsStream.read(in, destinations));
        types.add(ArgumentsAdded.TYPE, in -> ArgumentsAdded.read(in, destinations));
        types.add(RoleSet.TYPE, in -> RoleSet.read(in, destinations));
        types.add(Shaped.TYPE, in -> Shaped.read(in, destinations));
        types.add(AttributesSet.TYPE, in -> AttributesSet.read(in, destinations));
        types.add(Trimmed.TYPE, in -> Trimmed.read(in, destinations));
        types.add(FenceSet.TYPE, in -> FenceSet.read(in, destinations));
    }
    /** A topic was declared, as a stream. */
    public record Declared(
            DestinationTable destinations, long id, Vhost vhost, String name, QueueSpec spec, int partitions)
            implements Change {
        static final int TYPE = 137;

        static Declared read(FieldReader in, DestinationTable destinations) {
            return new Declared(
                    destinations,
                    in.number(),
                    destinations.readVhost(in),
                    Fields.readText(in),
                    QueueSpec.read(in),
                    readPartitions(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name());
            Fields.writeText(out, name);
            spec.writeTo(out);
            out.number(partitions);
        }

        @Override
        public void apply() {
            destinations.add(new Topic(id, vhost, name, spec, false, partitions, destinations.index()));
        }
    }

    /** A topic was made by being used. An ephemeral one goes with its last channel, and at a restart. */
    public record MadeOnFirstUse(DestinationTable destinations, long id, Vhost vhost, String name, boolean ephemeral)
            implements Change {
        static final int TYPE = 60;

        static MadeOnFirstUse read(FieldReader in, DestinationTable destinations) {
            return new MadeOnFirstUse(
                    destinations, in.number(), destinations.readVhost(in), Fields.readText(in), in.flag());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name());
            Fields.writeText(out, name);
            out.flag(ephemeral);
        }

        @Override
        public void apply() {
            QueueSpec spec = new QueueSpec(!ephemeral, false, ephemeral, Map.of()).withType(QueueType.STREAM);
            destinations.add(new Topic(id, vhost, name, spec, true, 1, destinations.index()));
        }
    }

    /** A topic that was made on first use was declared as a stream, and is from now on like any other. */
    record KeptAsStream(Topic topic) implements Change {
        static final int TYPE = 130;

        static KeptAsStream read(FieldReader in, DestinationTable destinations) {
            return new KeptAsStream(destinations.read(in, Topic.class));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id());
        }

        @Override
        public void apply() {
            topic.keepAsStream();
        }
    }

    /** A topic's first declaration as a stream gave it arguments, which have no effect and are compared from now on. */
    record ArgumentsAdded(Topic topic, Map<String, Value> arguments) implements Change {
        static final int TYPE = 138;

        static ArgumentsAdded read(FieldReader in, DestinationTable destinations) {
            return new ArgumentsAdded(destinations.read(in, Topic.class), Fields.readTable(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeTable(out.number(topic.id()), arguments);
        }

        @Override
        public void apply() {
            topic.addArguments(arguments);
        }
    }

    record RoleSet(Topic topic, StreamRole role) implements Change {
        static final int TYPE = 123;

        static RoleSet read(FieldReader in, DestinationTable destinations) {
            return new RoleSet(destinations.read(in, Topic.class), StreamRole.valueOf(Fields.readText(in)));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id()), role.name());
        }

        @Override
        public void apply() {
            topic.setRole(role);
        }
    }

    /** A topic got more partitions, or was opened or closed. */
    public record Shaped(Topic topic, TopicShape shape, boolean madeForGroups) implements Change {
        static final int TYPE = 66;

        static Shaped read(FieldReader in, DestinationTable destinations) {
            return new Shaped(
                    destinations.read(in, Topic.class),
                    new TopicShape(readPartitions(in), in.flag(), in.flag()),
                    in.flag());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id()).number(shape.partitions());
            out.flag(shape.readable()).flag(shape.writable()).flag(madeForGroups);
        }

        @Override
        public void apply() {
            topic.reshape(shape, madeForGroups);
        }
    }

    public record AttributesSet(Topic topic, Map<String, Value> attributes) implements Change {
        static final int TYPE = 135;

        static AttributesSet read(FieldReader in, DestinationTable destinations) {
            return new AttributesSet(destinations.read(in, Topic.class), Fields.readTable(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeTable(out.number(topic.id()), attributes);
        }

        @Override
        public void apply() {
            topic.setAttributes(attributes);
        }
    }

    /** Retention, a purge or a redrive removed messages from a partition. */
    public record Trimmed(Topic topic, int partition, OffsetSet offsets, long bodyBytes) implements Change {
        static final int TYPE = 31;

        static Trimmed read(FieldReader in, DestinationTable destinations) {
            return new Trimmed(
                    destinations.read(in, Topic.class), Mailbox.readLane(in), OffsetSet.read(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(out.number(topic.id()).number(partition));
            out.number(bodyBytes);
        }

        @Override
        public void apply() {
            topic.trim(partition, offsets, bodyBytes);
        }
    }

    /** A topic got a fence, or its last one was moved up. */
    record FenceSet(Topic topic, Fences.Fence fence, boolean replacesLast) implements Change {
        static final int TYPE = 134;

        static FenceSet read(FieldReader in, DestinationTable destinations) {
            return new FenceSet(
                    destinations.read(in, Topic.class),
                    new Fences.Fence(Fields.readNumbers(in), in.integer(), in.flag(), in.number()),
                    in.flag());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeNumbers(out.number(topic.id()), fence.ends());
            out.number(fence.oldCount()).flag(fence.late()).number(fence.timeMillis());
            out.flag(replacesLast);
        }

        @Override
        public void apply() {
            topic.fences().set(fence, replacesLast);
        }
    }

    private static int readPartitions(FieldReader in) {
        int count = in.integer();
        if (count > TopicShape.MAX_PARTITIONS) {
            throw new IllegalArgumentException("no topic has " + count + " partitions");
        }
        return count;
    }
}
