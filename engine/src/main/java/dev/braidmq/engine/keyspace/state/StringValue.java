package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import java.util.function.Consumer;

/** A string or a counter. */
@Durable
public final class StringValue extends KeyValue {
    private Payload value = Payload.EMPTY;

    StringValue() {
        charge(value.costBytes());
    }

    public Payload value() {
        return value;
    }

    @Applies
    void set(Payload other) {
        charge(other.costBytes() - value.costBytes());
        value = other;
    }

    @Override
    public long loggedBytes() {
        return value.loggedBytes();
    }

    @Override
    public KeyType type() {
        return KeyType.STRING;
    }

    @Override
    public void rebuild(Consumer<Edit> edits) {
        edits.accept(new KeyEdits.StringSet(value));
    }

    @Override
    void writeTo(FieldWriter out) {
        value.writeTo(out);
    }

    @Applies
    @Override
    void readFrom(FieldReader in) {
        set(Payload.read(in));
    }

    @Override
    void forEachHeld(Consumer<Held> visitor) {
        value.forEachHeld(visitor);
    }
}
