package dev.braidmq.engine.queue;

import static dev.braidmq.engine.queue.CursorChanges.name;
import static dev.braidmq.engine.queue.CursorChanges.readCursor;

import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.queue.returns.Due;
import dev.braidmq.engine.queue.returns.ReturnCount;
import dev.braidmq.engine.queue.returns.Returns;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.OffsetSet;

/** The records of the messages that have come back to a lane. */
final class ReturnChanges {
    private ReturnChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(Counted.FAILURES_TYPE, in -> Counted.read(in, destinations, false));
        types.add(Counted.EXCUSED_TYPE, in -> Counted.read(in, destinations, true));
        types.add(Amended.TYPE, in -> Amended.read(in, destinations));
        types.add(Deferred.TYPE, in -> Deferred.read(in, destinations));
        types.add(Woken.TYPE, in -> Woken.read(in, destinations));
        types.add(Restored.TYPE, in -> Restored.read(in, destinations));
    }

    /** How often a message has come back, or will have unless the delivery that begins is settled. */
    record Counted(Cursor cursor, long offset, ReturnCount count) implements Change {
        static final int FAILURES_TYPE = 41;
        static final int EXCUSED_TYPE = 47;

        static Counted read(FieldReader in, DestinationTable destinations, boolean hasExcused) {
            return new Counted(
                    readCursor(in, destinations),
                    in.number(),
                    new ReturnCount(in.integer(), hasExcused ? in.integer() : 0));
        }

        @Override
        public int type() {
            return count.excused() == 0 ? FAILURES_TYPE : EXCUSED_TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(offset).number(count.total());
            if (count.excused() != 0) {
                out.number(count.excused());
            }
        }

        @Override
        public void apply() {
            cursor.openReturns().count(offset, count);
        }
    }

    /** All that consumers have said of a message that one of them holds. It is kept with the message's count. */
    record Amended(Cursor cursor, long offset, ReturnCount count, Amendment amendment) implements Change {
        static final int TYPE = 57;

        static Amended read(FieldReader in, DestinationTable destinations) {
            return new Amended(
                    readCursor(in, destinations),
                    in.number(),
                    new ReturnCount(in.integer(), in.integer()),
                    Amendment.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            amendment.writeTo(
                    name(out, cursor).number(offset).number(count.total()).number(count.excused()));
        }

        @Override
        public void apply() {
            cursor.openReturns().amend(offset, count, amendment);
        }
    }

    /** A message that a consumer held waits in its place. */
    record Deferred(Cursor cursor, long offset, int bodyBytes, long dueMillis) implements Change {
        static final int TYPE = 48;

        static Deferred read(FieldReader in, DestinationTable destinations) {
            return new Deferred(readCursor(in, destinations), in.number(), in.integer(), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(offset).number(bodyBytes).number(dueMillis);
        }

        @Override
        public void apply() {
            cursor.openReturns().defer(offset, bodyBytes, dueMillis);
        }
    }

    /** Deferred messages wait no longer. */
    record Woken(Cursor cursor, Due due) implements Change {
        static final int TYPE = 49;

        static Woken read(FieldReader in, DestinationTable destinations) {
            return new Woken(
                    readCursor(in, destinations), new Due(OffsetSet.read(in), in.number(), in.number(), in.number()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            due.offsets().writeTo(name(out, cursor));
            out.number(due.bodyBytes()).number(due.nextMillis()).number(due.nextOffset());
        }

        @Override
        public void apply() {
            cursor.openReturns().wake(due);
            cursor.forgetWhatIsEmpty();
        }
    }

    /** In a checkpoint, which messages the paged map has counts and due times of. */
    record Restored(Cursor cursor, Returns.Image image) implements Change {
        static final int TYPE = 55;

        static Restored read(FieldReader in, DestinationTable destinations) {
            return new Restored(
                    readCursor(in, destinations),
                    new Returns.Image(OffsetSet.read(in), OffsetSet.read(in), in.number(), in.number()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            image.counted().writeTo(name(out, cursor));
            image.deferred().writeTo(out);
            out.number(image.deferredBytes()).number(image.nextDueMillis());
        }

        @Override
        public void apply() {
            cursor.openReturns().restore(image);
        }
    }
}
