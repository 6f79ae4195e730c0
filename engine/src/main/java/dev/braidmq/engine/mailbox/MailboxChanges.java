package dev.braidmq.engine.mailbox;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import java.util.List;
import java.util.Map;

/** The records that are alike for queues, channels and topics. */
public final class MailboxChanges {
    private MailboxChanges() {}

    static void register(RecordTypes types, DestinationTable destinations) {
        types.add(Appended.TYPE, in -> Appended.read(in, destinations));
        types.add(Paused.TYPE, in -> Paused.read(in, destinations));
        types.add(ArgumentsSet.TYPE, in -> ArgumentsSet.read(in, destinations));
    }
    /** Where one copy of a message goes. The offset is spelled out so that a lost batch cannot shift later ones. */
    record Place(Mailbox mailbox, int lane, long offset) {}
    /** One logged message joined some mailboxes. Only the {@link Appender} records it. */
    record Appended(Entry entry, List<Place> places) implements Change {
        static final int TYPE = 30;

        static Appended read(FieldReader in, DestinationTable destinations) {
            return new Appended(
                    Entry.read(in),
                    in.list(place ->
                            new Place(destinations.read(in, Mailbox.class), Mailbox.readLane(in), in.number())));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            entry.writeTo(out);
            out.number(places.size());
            for (int i = 0; i < places.size(); i++) {
                Place place = places.get(i);
                out.number(place.mailbox.id()).number(place.lane).number(place.offset);
            }
        }

        @Override
        public void apply() {
            for (int i = 0; i < places.size(); i++) {
                Place place = places.get(i);
                place.mailbox.append(place.lane, place.offset, entry);
            }
        }
    }

    public record Paused(Mailbox mailbox, boolean paused) implements Change {
        static final int TYPE = 62;

        static Paused read(FieldReader in, DestinationTable destinations) {
            return new Paused(destinations.read(in, Mailbox.class), in.flag());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(mailbox.id()).flag(paused);
        }

        @Override
        public void apply() {
            mailbox.setPaused(paused);
        }
    }

    /** A mailbox has other arguments, and is of the same type. The settings that follow have their own record. */
    public record ArgumentsSet(Mailbox mailbox, Map<String, Value> arguments) implements Change {
        static final int TYPE = 139;

        static ArgumentsSet read(FieldReader in, DestinationTable destinations) {
            return new ArgumentsSet(destinations.read(in, Mailbox.class), Fields.readTable(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeTable(out.number(mailbox.id()), arguments);
        }

        @Override
        public void apply() {
            mailbox.setArguments(arguments);
        }
    }
}
