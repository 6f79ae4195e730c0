package dev.braidmq.engine.topic;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;

/** The records by which a spread gives a topic new partitions. */
public final class SpreadChanges {
    private SpreadChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(Staged.TYPE, in -> Staged.read(in, destinations));
        types.add(Abandoned.TYPE, in -> Abandoned.read(in, destinations));
        types.add(Finished.TYPE, in -> Finished.read(in, destinations));
        types.add(Reserved.TYPE, in -> Reserved.read(in, destinations));
    }
    /** An entry was copied to a lane beyond the topic's partitions. */
    public record Staged(Topic topic, int lane, long offset, Entry entry) implements Change {
        static final int TYPE = 100;

        static Staged read(FieldReader in, DestinationTable destinations) {
            return new Staged(destinations.read(in, Topic.class), Mailbox.readLane(in), in.number(), Entry.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(out.number(topic.id()).number(lane).number(offset));
        }

        @Override
        public void apply() {
            topic.spreadCopies().stage(lane, offset, entry);
        }
    }

    public record Abandoned(Topic topic) implements Change {
        static final int TYPE = 101;

        static Abandoned read(FieldReader in, DestinationTable destinations) {
            return new Abandoned(destinations.read(in, Topic.class));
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
            topic.spreadCopies().dropStaged();
        }
    }

    /**
     * The staged lanes became partitions. What they hold so far is one group's, and every other reader starts after it.
     */
    public record Finished(Topic topic, String group, int partitions) implements Change {
        static final int TYPE = 102;

        static Finished read(FieldReader in, DestinationTable destinations) {
            return new Finished(destinations.read(in, Topic.class), Fields.readText(in), in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id()), group);
            out.number(partitions);
        }

        @Override
        public void apply() {
            topic.spreadCopies().adoptStaged(group, partitions);
        }
    }

    /** In a checkpoint, the start of a partition that is one group's. */
    record Reserved(Topic topic, int lane, SpreadCopies.Reserve reserve) implements Change {
        static final int TYPE = 103;

        static Reserved read(FieldReader in, DestinationTable destinations) {
            return new Reserved(
                    destinations.read(in, Topic.class),
                    Mailbox.readLane(in),
                    new SpreadCopies.Reserve(Fields.readText(in), in.number()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id()).number(lane), reserve.group());
            out.number(reserve.endOffset());
        }

        @Override
        public void apply() {
            topic.spreadCopies().reserve(lane, reserve);
        }
    }
}
