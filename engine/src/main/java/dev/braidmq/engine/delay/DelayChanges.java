package dev.braidmq.engine.delay;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;

/** The records of the durable timers. */
final class DelayChanges {
    private DelayChanges() {}

    static void register(RecordTypes types, DelayTable delays, DestinationTable destinations) {
        types.add(BucketAdded.TYPE, in -> BucketAdded.read(in, delays));
        types.add(TimerSet.TYPE, in -> TimerSet.read(in, delays));
        types.add(TimerTaken.TYPE, in -> TimerTaken.read(in, delays));
        types.add(DelaysCounted.TYPE, in -> DelaysCounted.read(in, delays, destinations));
        types.add(TimersDisowned.TYPE, in -> TimersDisowned.read(in, delays, destinations));
        types.add(OrphanRestored.TYPE, in -> OrphanRestored.read(in, delays, destinations));
        types.add(TimersDropped.TYPE, 2, in -> TimersDropped.read(in, delays));
        types.add(DelaysMeasured.TYPE, 2, in -> DelaysMeasured.read(in, delays));
        types.add(OrphansDropped.TYPE, 2, in -> OrphansDropped.read(in, delays, destinations));
    }

    record BucketAdded(DelayTable delays, long id, Timers.Slot slot) implements Change {
        static final int TYPE = 50;

        static BucketAdded read(FieldReader in, DelayTable delays) {
            return new BucketAdded(delays, in.number(), readSlot(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeSlot(out.number(id), slot);
        }

        @Override
        public void apply() {
            delays.addBucket(id, slot);
        }
    }

    record TimerSet(DelayTable delays, Timers.Bucket bucket, long offset, Entry entry) implements Change {
        static final int TYPE = 51;

        static TimerSet read(FieldReader in, DelayTable delays) {
            return new TimerSet(delays, readBucket(in, delays), in.number(), Entry.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(writeSlot(out, bucket.slot()).number(offset));
        }

        @Override
        public void apply() {
            bucket.sequence().appendUnordered(offset, entry);
            delays.count(Timers.targetOf(entry.tag()), 1, entry.bodyBytes());
        }
    }

    /** A timer left its bucket, in the batch that routed its message or set it in a finer bucket. */
    record TimerTaken(DelayTable delays, Timers.Bucket bucket, long offset, int bodyBytes, long tag) implements Change {
        static final int TYPE = 52;

        static TimerTaken read(FieldReader in, DelayTable delays) {
            return new TimerTaken(delays, readBucket(in, delays), in.number(), in.integer(), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeSlot(out, bucket.slot()).number(offset).number(bodyBytes).number(tag);
        }

        @Override
        public void apply() {
            bucket.sequence().release(OffsetSet.of(offset, offset + 1), bodyBytes);
            delays.timers.removeIfEmpty(bucket);
            delays.count(Timers.targetOf(tag), -1, -bodyBytes);
        }
    }

    /** In a checkpoint, how many timers are a destination's. */
    record DelaysCounted(DelayTable delays, Destination target, long count) implements Change {
        static final int TYPE = 53;

        static DelaysCounted read(FieldReader in, DelayTable delays, DestinationTable destinations) {
            return new DelaysCounted(delays, destinations.read(in, Destination.class), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(target.id()).number(count);
        }

        @Override
        public void apply() {
            delays.setHeld(target, new Delayed(count, 0));
        }
    }

    /** The messages that wait for a destination so far will not arrive. */
    record TimersDisowned(DelayTable delays, Destination target, long timerId) implements Change {
        static final int TYPE = 64;

        static TimersDisowned read(FieldReader in, DelayTable delays, DestinationTable destinations) {
            return new TimersDisowned(delays, destinations.read(in, Destination.class), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(target.id()).number(timerId);
        }

        @Override
        public void apply() {
            delays.disown(target, timerId);
        }
    }

    /** In a checkpoint, a delayed exchange that went by itself while it held messages. */
    record OrphanRestored(DelayTable delays, long id, Vhost vhost, String name, long count) implements Change {
        static final int TYPE = 154;

        static OrphanRestored read(FieldReader in, DelayTable delays, DestinationTable destinations) {
            return new OrphanRestored(
                    delays, in.number(), destinations.readVhost(in), Fields.readText(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name());
            Fields.writeText(out, name);
            out.number(count);
        }

        @Override
        public void apply() {
            delays.addOrphan(id, vhost, name, new Delayed(count, 0));
        }
    }

    /** Timers that lead nowhere left their bucket before they were due. */
    record TimersDropped(DelayTable delays, Timers.Bucket bucket, OffsetSet offsets, long bodyBytes) implements Change {
        static final int TYPE = 180;

        static TimersDropped read(FieldReader in, DelayTable delays) {
            return new TimersDropped(delays, readBucket(in, delays), OffsetSet.read(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(writeSlot(out, bucket.slot()));
            out.number(bodyBytes);
        }

        @Override
        public void apply() {
            bucket.sequence().release(offsets, bodyBytes);
            delays.timers.removeIfEmpty(bucket);
        }
    }

    /** In a checkpoint, after their count, the size of the bodies of the timers that name an id. */
    record DelaysMeasured(DelayTable delays, long timerId, long bodyBytes) implements Change {
        static final int TYPE = 181;

        static DelaysMeasured read(FieldReader in, DelayTable delays) {
            return new DelaysMeasured(delays, in.number(), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(timerId).number(bodyBytes);
        }

        @Override
        public void apply() {
            delays.count(timerId, 0, bodyBytes);
        }
    }

    /** An operator gave up the messages of the former exchanges of a name. */
    record OrphansDropped(DelayTable delays, Vhost vhost, String name) implements Change {
        static final int TYPE = 182;

        static OrphansDropped read(FieldReader in, DelayTable delays, DestinationTable destinations) {
            return new OrphansDropped(delays, destinations.readVhost(in), Fields.readText(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, name);
        }

        @Override
        public void apply() {
            delays.dropOrphans(delays.orphansOf(vhost, name)::contains);
        }
    }

    private static FieldWriter writeSlot(FieldWriter out, Timers.Slot slot) {
        return out.number(slot.level()).number(slot.startMillis());
    }

    private static Timers.Slot readSlot(FieldReader in) {
        int level = in.integer();
        if (level > Timers.WAITING_LEVEL) {
            throw new IllegalArgumentException("there is no timer level " + level);
        }
        return new Timers.Slot(level, in.number());
    }

    private static Timers.Bucket readBucket(FieldReader in, DelayTable delays) {
        Timers.Slot slot = readSlot(in);
        Timers.Bucket bucket = delays.timers.find(slot);
        if (bucket == null) {
            throw new IllegalArgumentException("there is no timer bucket " + slot);
        }
        return bucket;
    }
}
