package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.MailboxChanges;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.OffsetSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The records of a queue's progress through one of its lanes. */
public final class CursorChanges {
    private CursorChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(Advanced.TYPE, in -> Advanced.read(in, destinations));
        types.add(DeliveredAhead.TYPE, in -> DeliveredAhead.read(in, destinations));
        types.add(Rejected.TYPE, in -> Rejected.read(in, destinations));
        types.add(Buried.TYPE, in -> Buried.read(in, destinations));
        types.add(Restored.TYPE, in -> Restored.read(in, destinations));
        types.add(Rewound.TYPE, in -> Rewound.read(in, destinations));
        types.add(Forgotten.TYPE, in -> Forgotten.read(in, destinations));
        types.add(UnorderedTimes.TYPE, in -> UnorderedTimes.read(in, destinations));
    }
    /** Adds the changes that would bring queues or channels that have just been made to where they are. */
    public static void snapshot(List<? extends Queue> queues, Snapshot changes) {
        List<Cursor> plain = new ArrayList<>(queues.size());
        long[] delivered = new long[queues.size() + 1];
        for (Queue queue : queues) {
            for (int i = 0; i < queue.cursors().size(); i++) {
                Cursor cursor = queue.cursors().get(i);
                if (cursor.isPlain()) {
                    delivered =
                            plain.size() < delivered.length ? delivered : Arrays.copyOf(delivered, 2 * plain.size());
                    delivered[plain.size()] = cursor.deliveredTo() << 1 | (cursor.hasDeadlines() ? 1 : 0);
                    plain.add(cursor);
                } else {
                    cursor.snapshot(changes);
                }
                if (cursor.sequence().nextKept(0) < cursor.sequence().unorderedBelow()) {
                    changes.add(new UnorderedTimes(cursor, cursor.sequence().unorderedBelow()));
                }
            }
            if (queue.isPaused()) {
                changes.add(new MailboxChanges.Paused(queue, true));
            }
        }
        long[] states = delivered;
        changes.addLazily(
                plain.size(),
                at -> new Restored(
                        plain.get(at),
                        states[at] >>> 1,
                        new OffsetSet(),
                        0,
                        (states[at] & 1) == 1,
                        Map.of(),
                        new OffsetSet(),
                        0));
    }
    /** All that one batch delivered and settled. */
    record Advanced(Cursor cursor, long deliveredTo, OffsetSet settled, long settledBytes) implements Change {
        static final int TYPE = 40;

        static Advanced read(FieldReader in, DestinationTable destinations) {
            return new Advanced(readCursor(in, destinations), in.number(), OffsetSet.read(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            settled.writeTo(name(out, cursor).number(deliveredTo));
            out.number(settledBytes);
        }

        @Override
        public void apply() {
            cursor.delivered(deliveredTo);
            cursor.settled(settled, settledBytes);
        }
    }

    /** Messages were delivered while one below them had yet to be. */
    record DeliveredAhead(Cursor cursor, OffsetSet offsets) implements Change {
        static final int TYPE = 54;

        static DeliveredAhead read(FieldReader in, DestinationTable destinations) {
            return new DeliveredAhead(readCursor(in, destinations), OffsetSet.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(name(out, cursor));
        }

        @Override
        public void apply() {
            cursor.openExtras().deliverAhead(offsets);
        }
    }

    /** A consumer rejected a message. Only an older format records this. */
    record Rejected(Cursor cursor, long offset, int bodyBytes) implements Change {
        static final int TYPE = 42;

        static Rejected read(FieldReader in, DestinationTable destinations) {
            return new Rejected(readCursor(in, destinations), in.number(), in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(offset).number(bodyBytes);
        }

        @Override
        public void apply() {
            cursor.rejected(OffsetSet.of(offset, offset + 1), bodyBytes);
        }
    }

    /** Such a message left its lane, in the batch that sent it on. */
    public record Buried(Cursor cursor, long offset, int bodyBytes) implements Change {
        static final int TYPE = 43;

        static Buried read(FieldReader in, DestinationTable destinations) {
            return new Buried(readCursor(in, destinations), in.number(), in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(offset).number(bodyBytes);
        }

        @Override
        public void apply() {
            cursor.buried(offset, bodyBytes);
        }
    }

    /** In a checkpoint, what a cursor knows beyond what its sequence does. Only format 1 has counts of returns here. */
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
        static final int TYPE = 44;

        static Restored read(FieldReader in, DestinationTable destinations) {
            return new Restored(
                    readCursor(in, destinations),
                    in.number(),
                    OffsetSet.read(in),
                    in.number(),
                    in.flag(),
                    readReturns(in),
                    OffsetSet.read(in),
                    in.number());
        }

        @Override
        public int type() {
            return TYPE;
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
        public void apply() {
            cursor.restore(this);
        }
    }

    /** A replay made settled messages ready again. */
    public record Rewound(Cursor cursor, OffsetSet offsets, long bodyBytes) implements Change {
        static final int TYPE = 45;

        static Rewound read(FieldReader in, DestinationTable destinations) {
            return new Rewound(readCursor(in, destinations), OffsetSet.read(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(name(out, cursor));
            out.number(bodyBytes);
        }

        @Override
        public void apply() {
            cursor.rewind(offsets, bodyBytes);
        }
    }

    /** Settled messages outlived their queue's retention. */
    record Forgotten(Cursor cursor, OffsetSet offsets, long bodyBytes) implements Change {
        static final int TYPE = 46;

        static Forgotten read(FieldReader in, DestinationTable destinations) {
            return new Forgotten(readCursor(in, destinations), OffsetSet.read(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(name(out, cursor));
            out.number(bodyBytes);
        }

        @Override
        public void apply() {
            cursor.forget(offsets, bodyBytes);
        }
    }

    /** In a checkpoint, the start of a lane that an older format wrote, where times may go back. */
    record UnorderedTimes(Cursor cursor, long endOffset) implements Change {
        static final int TYPE = 133;

        static UnorderedTimes read(FieldReader in, DestinationTable destinations) {
            return new UnorderedTimes(readCursor(in, destinations), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            name(out, cursor).number(endOffset);
        }

        @Override
        public void apply() {
            cursor.sequence().setUnorderedBelow(endOffset);
        }
    }

    static FieldWriter name(FieldWriter out, Cursor cursor) {
        return out.number(cursor.queue().id()).number(cursor.lane());
    }

    /** A checkpoint names each lane for the first time here. */
    @Applies
    static Cursor readCursor(FieldReader in, DestinationTable destinations) {
        return destinations.read(in, Queue.class).openCursor(Mailbox.readLane(in));
    }

    private static Map<Long, Integer> readReturns(FieldReader in) {
        Map<Long, Integer> returns = new TreeMap<>();
        for (int count = in.count(); count > 0; count--) {
            returns.put(in.number(), in.integer());
        }
        return returns;
    }
}
