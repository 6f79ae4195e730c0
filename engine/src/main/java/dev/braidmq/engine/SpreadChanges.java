package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import java.util.List;

/** The records of a {@link Spread}. */
final class SpreadChanges {
    private SpreadChanges() {}

    /** An entry was copied to a lane beyond the topic's partitions. */
    record Staged(Topic topic, int lane, long offset, Entry entry) implements Change {
        static Staged read(FieldReader in, State state) {
            return new Staged(
                    state.require(in.number(), Topic.class), MessageChanges.readLane(in), in.number(), Entry.read(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(out.number(topic.id).number(lane).number(offset));
        }

        @Override
        public void applyTo(State state) {
            topic.stage(lane, offset, entry);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.SPREAD_STAGED;
        }
    }

    record Abandoned(Topic topic) implements Change {
        static Abandoned read(FieldReader in, State state) {
            return new Abandoned(state.require(in.number(), Topic.class));
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id);
        }

        @Override
        public void applyTo(State state) {
            topic.dropStaged();
        }

        @Override
        public ChangeType kind() {
            return ChangeType.SPREAD_ABANDONED;
        }
    }

    /** The staged lanes became partitions. What they hold so far is one group's, and every other reader starts after it. */
    record Finished(Topic topic, String group, int partitions) implements Change {
        static Finished read(FieldReader in, State state) {
            return new Finished(state.require(in.number(), Topic.class), Fields.readText(in), in.integer());
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id), group);
            out.number(partitions);
        }

        @Override
        public void applyTo(State state) {
            topic.adoptStaged(group, partitions);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.SPREAD_FINISHED;
        }
    }

    /** In a checkpoint, the start of a partition that is one group's. */
    record Reserved(Topic topic, int lane, Topic.Reserve reserve) implements Change {
        static Reserved read(FieldReader in, State state) {
            return new Reserved(
                    state.require(in.number(), Topic.class),
                    MessageChanges.readLane(in),
                    new Topic.Reserve(Fields.readText(in), in.number()));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(topic.id).number(lane), reserve.group());
            out.number(reserve.endOffset());
        }

        @Override
        public void applyTo(State state) {
            topic.reserves.put(lane, reserve);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.SPREAD_RESERVED;
        }
    }

    /**
     * A group gets nothing beyond these offsets until it has reached them all. Producers choose partitions their own way,
     * so a newer message could otherwise overtake the spread backlog of its key.
     */
    record BarrierSet(Position position, List<Long> offsets) implements Change {
        static BarrierSet read(FieldReader in, State state) {
            return new BarrierSet(GroupChanges.readPosition(in, state), in.list(FieldReader::number));
        }

        @Override
        public void writeTo(FieldWriter out) {
            GroupChanges.writePosition(out, position);
            TopicChanges.writeOffsets(out, offsets);
        }

        @Override
        public void applyTo(State state) {
            position.barrier = offsets;
            position.liftBarrierIfReached();
        }

        @Override
        public ChangeType kind() {
            return ChangeType.BARRIER_SET;
        }
    }
}
