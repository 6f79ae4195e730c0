package dev.braidmq.engine.deadletter;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import dev.braidmq.store.index.Sequence;
import java.util.List;

/** The records of the dead letters that queues have yet to send. */
final class DeadLetterChanges {
    private DeadLetterChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(Held.TYPE, in -> Held.read(in, destinations));
        types.add(Amended.TYPE, in -> Amended.read(in, destinations));
        types.add(Sent.TYPE, in -> Sent.read(in, destinations));
        types.add(Dropped.TYPE, 2, in -> Dropped.read(in, destinations));
        types.add(DeletedOwing.TYPE, in -> DeletedOwing.read(in, destinations));
    }
    /** A message became a pending dead letter, in the batch that settled it in its own lane. */
    record Held(Queue queue, long offset, Entry entry) implements Change {
        static final int TYPE = 150;

        static Held read(FieldReader in, DestinationTable destinations) {
            return new Held(destinations.read(in, Queue.class), in.number(), Entry.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(out.number(queue.id()).number(offset));
        }

        @Override
        public void apply() {
            queue.openDeadLetters().append(offset, entry);
        }
    }

    /** A pending dead letter has the headers that consumers added to its message or, once it is sent, no longer. */
    record Amended(Queue queue, long offset, Amendment amendment) implements Change {
        static final int TYPE = 58;

        static Amended read(FieldReader in, DestinationTable destinations) {
            return new Amended(destinations.read(in, Queue.class), in.number(), Amendment.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            amendment.writeTo(out.number(queue.id()).number(offset));
        }

        @Override
        public void apply() {
            if (amendment.headers().isEmpty()) {
                queue.letterAmendments().forget(offset, offset + 1);
            } else {
                queue.letterAmendments().put(offset, amendment);
            }
        }
    }

    /** A pending dead letter left its queue, in the batch in which it arrived elsewhere. */
    record Sent(Queue queue, long offset, int bodyBytes) implements Change {
        static final int TYPE = 151;

        static Sent read(FieldReader in, DestinationTable destinations) {
            return new Sent(destinations.read(in, Queue.class), in.number(), in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(queue.id()).number(offset).number(bodyBytes);
        }

        @Override
        public void apply() {
            queue.openDeadLetters().release(OffsetSet.of(offset, offset + 1), bodyBytes);
        }
    }

    /** An operator gave up all the pending dead letters of a queue. */
    record Dropped(Queue queue) implements Change {
        static final int TYPE = 183;

        static Dropped read(FieldReader in, DestinationTable destinations) {
            return new Dropped(destinations.read(in, Queue.class));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(queue.id());
        }

        @Override
        public void apply() {
            Sequence pending = queue.openDeadLetters();
            pending.release(OffsetSet.of(0, pending.endOffset()), pending.bodyBytes());
            queue.letterAmendments().forget(0, Long.MAX_VALUE);
        }
    }

    /** A lane that a deleted queue keeps, less the messages that were not ready. */
    record KeptLane(int lane, OffsetSet dropped, long droppedBytes) {}

    /** A queue or channel was deleted, and a {@link DeletedQueue} took its place. A checkpoint has only the latter. */
    record DeletedOwing(
            DestinationTable destinations,
            long id,
            Vhost vhost,
            Address origin,
            QueueSettings settings,
            long timeMillis,
            List<KeptLane> lanes)
            implements Change {
        static final int TYPE = 152;

        static DeletedOwing read(FieldReader in, DestinationTable destinations) {
            return new DeletedOwing(
                    destinations,
                    in.number(),
                    destinations.readVhost(in),
                    Address.parse(Fields.readText(in)),
                    QueueSettings.read(in),
                    in.number(),
                    in.list(lane -> new KeptLane(Mailbox.readLane(in), OffsetSet.read(in), in.number())));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name());
            Fields.writeText(out, origin.toString());
            settings.writeTo(out);
            out.number(timeMillis).number(lanes.size());
            for (KeptLane kept : lanes) {
                kept.dropped.writeTo(out.number(kept.lane));
                out.number(kept.droppedBytes);
            }
        }

        @Override
        public void apply() {
            List<Integer> order = lanes.stream().map(KeptLane::lane).toList();
            DeletedQueue rest = new DeletedQueue(id, vhost, origin, settings, timeMillis, order, destinations.index());
            rest.openDeadLetters();
            for (KeptLane kept : lanes) {
                destinations.index().open(rest.sequenceId(kept.lane)).release(kept.dropped, kept.droppedBytes);
                rest.openCursor(kept.lane);
            }
            destinations.add(rest);
        }
    }
}
