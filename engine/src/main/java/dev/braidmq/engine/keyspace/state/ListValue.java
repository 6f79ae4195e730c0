package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.Invariants;
import java.util.function.Supplier;

/** A list. */
@Durable
public final class ListValue extends ChunkedList {
    ListValue() {}

    @Override
    public KeyType type() {
        return KeyType.LIST;
    }

    @Override
    void checkInvariants(Supplier<String> subject) {
        super.checkInvariants(subject);
        Invariants.require(size() > 0, "a list's key goes with its last item", subject);
    }
}
