package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/**
 * The range of the paged map where one value keeps its members or pending entries. It has nothing of the key's name, and stays
 * where it is when the key moves.
 *
 * @param homeId that of the database where it began
 */
public record Extent(long homeId, long id) {
    public static Extent read(FieldReader in) {
        return new Extent(in.number(), in.number());
    }

    public FieldWriter writeTo(FieldWriter out) {
        return out.number(homeId).number(id);
    }

    public Prefix prefix() {
        return Prefix.EXTENTS.then(homeId).then(id);
    }

    /** Name: serial and value. */
    public Prefix byName() {
        return prefix().then(1);
    }

    /** Serial: name. */
    public Prefix bySerial() {
        return prefix().then(2);
    }

    public Prefix byScore() {
        return prefix().then(3);
    }
}
