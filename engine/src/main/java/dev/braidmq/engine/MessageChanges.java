package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;
import java.util.List;

/** Changes to what queues and topics hold. */
final class MessageChanges {
    private MessageChanges() {}

    /** Where one copy of a message goes. The offset is spelled out so that a lost batch cannot shift later ones. */
    record Place(Mailbox mailbox, int lane, long offset) {}

    /** One logged message joined some queues and topics. */
    record Appended(Entry entry, List<Place> places) implements Change {
        static Appended read(FieldReader in, State state) {
            return new Appended(
                    Entry.read(in),
                    in.list(place -> new Place(state.require(in.number(), Mailbox.class), readLane(in), in.number())));
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(out);
            out.number(places.size());
            for (int i = 0; i < places.size(); i++) {
                Place place = places.get(i);
                out.number(place.mailbox.id).number(place.lane).number(place.offset);
            }
        }

        @Override
        public void applyTo(State state) {
            for (int i = 0; i < places.size(); i++) {
                Place place = places.get(i);
                place.mailbox.append(place.lane, place.offset, entry);
            }
        }

        @Override
        public ChangeType kind() {
            return ChangeType.APPENDED;
        }
    }

    /** Retention removed messages from a partition. */
    record Trimmed(Topic topic, int partition, OffsetSet offsets, long bodyBytes) implements Change {
        static Trimmed read(FieldReader in, State state) {
            return new Trimmed(state.require(in.number(), Topic.class), readLane(in), OffsetSet.read(in), in.number());
        }

        @Override
        public void writeTo(FieldWriter out) {
            offsets.writeTo(out.number(topic.id).number(partition));
            out.number(bodyBytes);
        }

        @Override
        public void applyTo(State state) {
            topic.trim(partition, offsets, bodyBytes);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.TRIMMED;
        }
    }

    static int readLane(FieldReader in) {
        int lane = in.integer();
        if (lane >= 1 << Mailbox.LANE_BITS) {
            throw new IllegalArgumentException("there can be no lane " + lane);
        }
        return lane;
    }
}
