package dev.braidmq.engine.topic;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;

/** The records by which a topic's messages can be found: by {@link Locators} and in a {@link KeyIndex}. */
final class LookupChanges {
    private LookupChanges() {}

    static void register(RecordTypes types, DestinationTable destinations, Locators locators) {
        types.add(Numbered.TYPE, in -> Numbered.read(in, destinations, locators));
        types.add(SerialsUsed.TYPE, in -> SerialsUsed.read(in, locators));
        types.add(Keyed.TYPE, in -> Keyed.read(in, destinations));
        types.add(KeysTrimmed.TYPE, in -> KeysTrimmed.read(in, destinations));
    }
    /** A lane got the serial that begins its messages' locators. */
    record Numbered(Locators locators, Topic topic, int lane, int serial) implements Change {
        static final int TYPE = 67;

        static Numbered read(FieldReader in, DestinationTable destinations, Locators locators) {
            return new Numbered(locators, destinations.read(in, Topic.class), Mailbox.readLane(in), in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id()).number(lane).number(serial);
        }

        @Override
        public void apply() {
            locators.add(serial, new Locators.Lane(topic, lane, topic.openLane(lane)));
        }
    }

    /** In a checkpoint, keeps the serials of deleted topics from being used again soon. */
    record SerialsUsed(Locators locators, int lastSerial) implements Change {
        static final int TYPE = 68;

        static SerialsUsed read(FieldReader in, Locators locators) {
            return new SerialsUsed(locators, in.integer());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(lastSerial);
        }

        @Override
        public void apply() {
            locators.setLastSerial(lastSerial);
        }
    }

    /** A message that has just been appended can be found by the keys that have these hashes. */
    record Keyed(Topic topic, int lane, long offset, long timeMillis, List<Long> hashes) implements Change {
        static final int TYPE = 69;

        static Keyed read(FieldReader in, DestinationTable destinations) {
            return new Keyed(
                    destinations.read(in, Topic.class),
                    Mailbox.readLane(in),
                    in.number(),
                    in.number(),
                    Fields.readNumbers(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeNumbers(
                    out.number(topic.id()).number(lane).number(offset).number(timeMillis), hashes);
        }

        @Override
        public void apply() {
            for (long hash : hashes) {
                topic.keys().add(hash, lane, offset, timeMillis);
            }
        }
    }

    /** The messages of the first entries of a bucket of keys are gone. */
    record KeysTrimmed(Topic topic, int bucket, long toOffset) implements Change {
        static final int TYPE = 70;

        static KeysTrimmed read(FieldReader in, DestinationTable destinations) {
            return new KeysTrimmed(destinations.read(in, Topic.class), in.integer(), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(topic.id()).number(bucket).number(toOffset);
        }

        @Override
        public void apply() {
            topic.keys().trim(bucket, toOffset);
        }
    }
}
