package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A vhost's messages that could not be delivered, although nobody asked to drop them. It is a queue that no client can
 * name, with a lane for each {@link UndeliverableReason}. Durable state, made when it is first needed.
 *
 * <p>Its size limit covers envelopes too. So an entry's size is all the space that the message takes, and its tag is the
 * size of the body.
 */
final class UndeliverableStore extends Queue {
    record Opened(long id, Vhost vhost) implements Change {
        static Opened read(FieldReader in, State state) {
            return new Opened(in.number(), state.vhost(Fields.readText(in)));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name);
        }

        @Override
        public void applyTo(State state) {
            vhost.undeliverable = new UndeliverableStore(id, vhost, state.index);
            state.addUnnamed(vhost.undeliverable);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.UNDELIVERABLE_OPENED;
        }
    }

    private UndeliverableStore(long id, Vhost vhost, Index index) {
        super(id, vhost, "", Queues.PLAIN, index);
    }

    /** Whether a lane is among those of a reason's label, or of {@link Address#ANY_REASON}. */
    static boolean isMeantBy(String label, int lane) {
        return label.equals(Address.ANY_REASON) || UndeliverableReason.labelled(label).lane == lane;
    }

    /** Returns the cursors of a vhost's messages for a reason's label, or for {@link Address#ANY_REASON}. */
    static List<Cursor> cursorsFor(Vhost vhost, String label) {
        if (!label.equals(Address.ANY_REASON)) {
            UndeliverableReason.labelled(label);
        }
        return vhost.undeliverable == null
                ? List.of()
                : vhost.undeliverable.cursors.stream()
                        .filter(cursor -> isMeantBy(label, cursor.lane))
                        .toList();
    }

    /** Returns the entry that it keeps for a logged message. */
    static Entry entryFor(Entry logged, Message message, long nowMillis) {
        long sizeBytes = (long) Entry.BYTES + logged.blob().sizeBytes();
        for (int i = 0; i < message.parts().size(); i++) {
            sizeBytes += message.parts().get(i).sizeBytes();
        }
        return new Entry(logged.blob(), true, Math.toIntExact(sizeBytes), nowMillis, 0, logged.bodyBytes());
    }

    /** Returns the entry by which the message of a kept one is read. */
    static Entry messageEntry(Entry kept) {
        return new Entry(kept.blob(), true, (int) kept.tag(), kept.timeMillis(), 0, 0);
    }

    /** It leaves the tag alone, where a queue may note the time of the first arrival. */
    @Override
    void append(int lane, long offset, Entry entry) {
        cursor(lane).append(offset, entry);
    }

    @Override
    String describe() {
        return "the undeliverable store of vhost '" + vhost.name + "'";
    }

    @Override
    void applyPolicy(@Nullable Policy policy) {
        // The broker's settings govern it.
    }
}
