package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.OffsetSet;
import java.util.Map;
import java.util.TreeMap;

/** Changes to a queue's progress through one of its lanes. */
final class CursorChanges {
    private CursorChanges() {}

    /** All that one batch delivered and settled. */
    record Advanced(Cursor cursor, long deliveredTo, OffsetSet settled, long settledBytes) implements Change {
        static Advanced read(FieldReader in, State state) {
            return new Advanced(readCursor(in, state), in.number(), OffsetSet.read(in), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            settled.writeTo(name(out, cursor).number(deliveredTo));
            out.number(settledBytes);
        }

        @Override
        public void applyTo(State state) {
            cursor.delivered(deliveredTo);
            cursor.settled(settled, settledBytes);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.ADVANCED;
        }
    }

    /** A message came back to a queue that counts how often. */
    record Returned(Cursor cursor, long offset, int count) implements Change {
        static Returned read(FieldReader in, State state) {
            return new Returned(readCursor(in, state), in.number(), in.integer());
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(offset).number(count);
        }

        @Override
        public void applyTo(State state) {
            cursor.returned(offset, count);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.RETURNED;
        }
    }

    /** A consumer rejected a message. Only format 1 records this. */
    record Rejected(Cursor cursor, long offset, int bodyBytes) implements Change {
        static Rejected read(FieldReader in, State state) {
            return new Rejected(readCursor(in, state), in.number(), in.integer());
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(offset).number(bodyBytes);
        }

        @Override
        public void applyTo(State state) {
            cursor.rejected(OffsetSet.of(offset, offset + 1), bodyBytes);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.REJECTED;
        }
    }

    /** Such a message left its lane, in the batch that sent it on. */
    record Buried(Cursor cursor, long offset, int bodyBytes) implements Change {
        static Buried read(FieldReader in, State state) {
            return new Buried(readCursor(in, state), in.number(), in.integer());
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(offset).number(bodyBytes);
        }

        @Override
        public void applyTo(State state) {
            cursor.buried(offset, bodyBytes);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.BURIED;
        }
    }

    /** A replay made settled messages ready again. */
    record Rewound(Cursor cursor, OffsetSet offsets, long bodyBytes) implements Change {
        static Rewound read(FieldReader in, State state) {
            return new Rewound(readCursor(in, state), OffsetSet.read(in), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(name(out, cursor));
            out.number(bodyBytes);
        }

        @Override
        public void applyTo(State state) {
            cursor.rewind(offsets, bodyBytes);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.REWOUND;
        }
    }

    /** Settled messages outlived their queue's retention. */
    record Forgotten(Cursor cursor, OffsetSet offsets, long bodyBytes) implements Change {
        static Forgotten read(FieldReader in, State state) {
            return new Forgotten(readCursor(in, state), OffsetSet.read(in), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(name(out, cursor));
            out.number(bodyBytes);
        }

        @Override
        public void applyTo(State state) {
            cursor.forget(offsets, bodyBytes);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.FORGOTTEN;
        }
    }

    /** In a checkpoint, what a cursor knows beyond what its sequence does. */
    record Restored(
            Cursor cursor,
            long deliveredTo,
            OffsetSet settled,
            long settledBytes,
            boolean hasDeadlines,
            Map<Long, Integer> returns,
            OffsetSet rejected,
            long rejectedBytes)
            implements Change {
        static Restored read(FieldReader in, State state) {
            return new Restored(
                    readCursor(in, state),
                    in.number(),
                    OffsetSet.read(in),
                    in.number(),
                    in.flag(),
                    readReturns(in),
                    OffsetSet.read(in),
                    in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            settled.writeTo(name(out, cursor).number(deliveredTo));
            out.number(settledBytes).flag(hasDeadlines).number(returns.size());
            returns.forEach((offset, count) -> out.number(offset).number(count));
            rejected.writeTo(out);
            out.number(rejectedBytes);
        }

        @Override
        public void applyTo(State state) {
            cursor.restore(this);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.CURSOR_RESTORED;
        }
    }

    private static FieldWriter name(FieldWriter out, Cursor cursor) {
        return out.number(cursor.queue.id).number(cursor.lane);
    }

    private static Cursor readCursor(FieldReader in, State state) {
        return state.require(in.number(), Queue.class).cursor(MessageChanges.readLane(in));
    }

    private static Map<Long, Integer> readReturns(FieldReader in) {
        Map<Long, Integer> returns = new TreeMap<>();
        for (int count = in.count(); count > 0; count--) {
            returns.put(in.number(), in.integer());
        }
        return returns;
    }
}
