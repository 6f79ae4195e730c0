package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.ArrayList;
import java.util.List;

/** A hash: fields, each with a value. */
@Durable
public final class HashValue extends Members<Payload> {
    HashValue(KeyPages pages) {
        super(pages);
    }

    @Override
    public KeyType type() {
        return KeyType.HASH;
    }

    @Override
    long costOf(Payload value) {
        return value.costBytes();
    }

    @Override
    long loggedBytesOf(Payload value) {
        return value.loggedBytes();
    }

    @Override
    List<Held> heldBy(Payload value) {
        List<Held> held = new ArrayList<>(value.parts().size());
        value.forEachHeld(held::add);
        return held;
    }

    @Override
    void write(Payload value, FieldWriter out) {
        value.writeTo(out);
    }

    @Override
    Payload read(Bytes name, FieldReader in) {
        return Payload.read(in);
    }

    @Override
    Edit adding(List<ScanTable.Slot<Payload>> slots) {
        return new MemberEdits.FieldsSet(slots);
    }
}
