package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * A range of a database's names in which this node has lost keys together with their names. Any name in it that the node does
 * not have may be one of those. Its ends are {@link Prefix#placeOf places}, which are the same on every node.
 *
 * @param count how many keys were lost
 */
public record UnknownNames(Bytes from, Bytes to, long count, Lost lost) {
    public static UnknownNames read(FieldReader in) {
        return new UnknownNames(Bytes.read(in), Bytes.read(in), in.number(), Lost.read(in));
    }

    public void writeTo(FieldWriter out) {
        lost.writeTo(out.bytes(from.array()).bytes(to.array()).number(count));
    }

    public boolean covers(Bytes place) {
        return from.compareTo(place) <= 0 && place.compareTo(to) < 0;
    }

    /** Returns what is left of it outside a range. */
    public List<UnknownNames> without(Bytes start, Bytes end) {
        if (end.compareTo(from) <= 0 || to.compareTo(start) <= 0) {
            return List.of(this);
        }
        List<UnknownNames> rest = new ArrayList<>();
        if (from.compareTo(start) < 0) {
            rest.add(new UnknownNames(from, start, count, lost));
        }
        if (end.compareTo(to) < 0) {
            rest.add(new UnknownNames(end, to, rest.isEmpty() ? count : 0, lost));
        }
        return rest;
    }
}
