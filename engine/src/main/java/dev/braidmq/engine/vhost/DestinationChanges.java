package dev.braidmq.engine.vhost;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** The records that are alike for every kind of destination. */
final class DestinationChanges {
    private DestinationChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(IdsUsed.TYPE, in -> IdsUsed.read(in, destinations));
        types.add(Deleted.TYPE, in -> Deleted.read(in, destinations));
    }
    /** In a checkpoint, keeps the ids of deleted things from being used again. */
    record IdsUsed(DestinationTable destinations, long lastId) implements Change {
        static final int TYPE = 2;

        static IdsUsed read(FieldReader in, DestinationTable destinations) {
            return new IdsUsed(destinations, in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(lastId);
        }

        @Override
        public void apply() {
            destinations.useId(lastId);
        }
    }

    record Deleted(DestinationTable destinations, Destination destination) implements Change {
        static final int TYPE = 22;

        static Deleted read(FieldReader in, DestinationTable destinations) {
            return new Deleted(destinations, destinations.read(in, Destination.class));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(destination.id());
        }

        @Override
        public void apply() {
            destinations.delete(destination, true, null);
        }
    }
}
