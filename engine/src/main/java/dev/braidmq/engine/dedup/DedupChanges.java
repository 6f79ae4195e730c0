package dev.braidmq.engine.dedup;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** The records of deduplication. */
final class DedupChanges {
    private DedupChanges() {}

    static void register(RecordTypes types, DedupTable table, DestinationTable destinations) {
        types.add(Opened.TYPE, in -> Opened.read(in, table, destinations));
        types.add(Remembered.TYPE, in -> Remembered.read(in, table));
        types.add(Dropped.TYPE, in -> Dropped.read(in, table));
        types.add(ClockSet.TYPE, in -> ClockSet.read(in, table));
    }

    /** A mailbox's keys go to a new generation. Only in a checkpoint does that have any already. */
    record Opened(DedupTable table, Generation generation, int count, long latestMillis) implements Change {
        static final int TYPE = 200;

        static Opened read(FieldReader in, DedupTable table, DestinationTable destinations) {
            Generation generation = new Generation(
                    in.number(),
                    destinations.read(in, Mailbox.class),
                    in.flag() ? Rule.WHILE_QUEUED : Rule.WINDOW,
                    in.number(),
                    in.number());
            return new Opened(table, generation, in.integer(), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(generation.id).number(generation.mailbox.id()).flag(generation.rule == Rule.WHILE_QUEUED);
            out.number(generation.salt).number(generation.openedMillis);
            out.number(count).number(latestMillis);
        }

        @Override
        public void apply() {
            generation.restore(count, latestMillis);
            table.add(generation);
        }
    }

    /** A key is remembered. That is in the batch that stores its message, or when it moves to a newer generation. */
    record Remembered(Generation generation, int number, Sighting sighting, int replaced) implements Change {
        static final int TYPE = 201;

        static Remembered read(FieldReader in, DedupTable table) {
            Generation generation = table.require(in.number());
            int number = in.integer();
            byte[] sighting = in.bytes();
            if (sighting.length != Sighting.BYTES) {
                throw new IllegalArgumentException("a remembered key cannot have " + sighting.length + " bytes");
            }
            return new Remembered(generation, number, Sighting.read(sighting, 0), in.integer() - 1);
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(generation.id).number(number);
            out.bytes(sighting.writeTo(new byte[Sighting.BYTES], 0)).number(replaced + 1L);
        }

        @Override
        public void apply() {
            generation.add(number, sighting, replaced);
        }
    }

    /** The keys of a generation are forgotten. */
    record Dropped(DedupTable table, Generation generation) implements Change {
        static final int TYPE = 202;

        static Dropped read(FieldReader in, DedupTable table) {
            return new Dropped(table, table.require(in.number()));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(generation.id);
        }

        @Override
        public void apply() {
            table.drop(generation);
        }
    }

    /** The {@link WindowClock} is so far ahead of the wall clock, which has been set back. */
    record ClockSet(DedupTable table, long aheadMillis) implements Change {
        static final int TYPE = 203;

        static ClockSet read(FieldReader in, DedupTable table) {
            return new ClockSet(table, in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(aheadMillis);
        }

        @Override
        public void apply() {
            table.setAheadMillis(aheadMillis);
        }
    }
}
