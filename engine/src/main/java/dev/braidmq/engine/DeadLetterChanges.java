package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.ArrayList;
import java.util.List;

/** Changes to the dead letters that queues have yet to send. */
final class DeadLetterChanges {
    private DeadLetterChanges() {}

    /** A message became a pending dead letter, in the batch that settled it in its own lane. */
    record Held(Queue queue, long offset, Entry entry) implements Change {
        static Held read(FieldReader in, State state) {
            return new Held(state.require(in.number(), Queue.class), in.number(), Entry.read(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(out.number(queue.id).number(offset));
        }

        @Override
        public void applyTo(State state) {
            queue.openDeadLetters().append(offset, entry);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.DEAD_LETTER_HELD;
        }
    }

    /** A pending dead letter left its queue, in the batch in which it arrived elsewhere. */
    record Sent(Queue queue, long offset, int bodyBytes) implements Change {
        static Sent read(FieldReader in, State state) {
            return new Sent(state.require(in.number(), Queue.class), in.number(), in.integer());
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(queue.id).number(offset).number(bodyBytes);
        }

        @Override
        public void applyTo(State state) {
            queue.openDeadLetters().release(OffsetSet.of(offset, offset + 1), bodyBytes);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.DEAD_LETTER_SENT;
        }
    }

    /** A lane that a deleted queue keeps, less the messages that were not ready. */
    record KeptLane(int lane, OffsetSet dropped, long droppedBytes) {}

    /** A queue or channel was deleted, and a {@link DeletedQueue} took its place. A checkpoint has only the latter. */
    record DeletedOwing(long id, Vhost vhost, Address origin, QueueSpec spec, long timeMillis, List<KeptLane> lanes)
            implements Change {
        static DeletedOwing read(FieldReader in, State state) {
            return new DeletedOwing(
                    in.number(),
                    state.vhost(Fields.readText(in)),
                    Address.parse(Fields.readText(in)),
                    new QueueSpec(true, false, false, Fields.readTable(in)),
                    in.number(),
                    in.list(lane -> new KeptLane(MessageChanges.readLane(in), OffsetSet.read(in), in.number())));
        }

        static DeletedOwing snapshot(DeletedQueue queue) {
            List<KeptLane> lanes = queue.cursors.stream()
                    .map(cursor -> new KeptLane(cursor.lane, new OffsetSet(), 0))
                    .toList();
            return new DeletedOwing(queue.id, queue.vhost, queue.address(), queue.spec, queue.deletedMillis, lanes);
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name);
            Fields.writeText(out, origin.toString());
            Fields.writeTable(out, spec.arguments());
            out.number(timeMillis).number(lanes.size());
            for (KeptLane kept : lanes) {
                kept.dropped.writeTo(out.number(kept.lane));
                out.number(kept.droppedBytes);
            }
        }

        @Override
        public void applyTo(State state) {
            DeletedQueue rest = new DeletedQueue(id, vhost, origin, spec, timeMillis, state.index);
            List<Sequence> spared = new ArrayList<>(List.of(rest.openDeadLetters()));
            for (KeptLane kept : lanes) {
                state.index.open(rest.sequenceId(kept.lane)).release(kept.dropped, kept.droppedBytes);
                spared.add(rest.cursor(kept.lane).sequence);
            }
            if (state.find(id) instanceof Queue former) {
                state.delete(former, spared);
            }
            state.addUnnamed(rest);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.DELETED_OWING;
        }
    }
}
