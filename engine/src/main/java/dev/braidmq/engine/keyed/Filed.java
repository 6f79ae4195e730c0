package dev.braidmq.engine.keyed;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;

/**
 * A message whose keys have been read. It has a copy of its entry, so that delivering it reads no page of the index.
 *
 * @param number its place in the order of arrival
 */
record Filed(long number, int lane, long offset, Entry entry, Key orderKey, Key fairKey) {
    private static final int OWN_BYTES = 136;

    static Filed read(FieldReader in) {
        return new Filed(
                in.number(), in.integer(), in.number(), Entry.read(in), Key.of(in.bytes()), Key.of(in.bytes()));
    }

    /** Returns one number for a lane and an offset. Those of a lane sort by offset. */
    static long placeOf(int lane, long offset) {
        return ((long) lane << (Long.SIZE - Mailbox.LANE_BITS)) | offset;
    }

    static int laneOf(long place) {
        return (int) (place >>> (Long.SIZE - Mailbox.LANE_BITS));
    }

    static long offsetOf(long place) {
        return place & (-1L >>> Mailbox.LANE_BITS);
    }

    long place() {
        return placeOf(lane, offset);
    }

    /** Returns a copy that stands for a turn of its fair key, with a ticket for its number. */
    Filed asTurn(long ticket) {
        return new Filed(ticket, lane, offset, entry, Key.NONE, fairKey);
    }

    int memoryBytes() {
        return OWN_BYTES + orderKey.memoryBytes() + fairKey.memoryBytes();
    }

    void writeTo(FieldWriter out) {
        entry.writeTo(out.number(number).number(lane).number(offset));
        out.bytes(orderKey.bytes()).bytes(fairKey.bytes());
    }
}
