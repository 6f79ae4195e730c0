package dev.braidmq.engine.link;

import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Sizes;

/**
 * A link as it is asked for.
 *
 * @param key the binding key if the source is an exchange; otherwise, unless it is empty, the messages' new routing key
 * @param oldEnd the end of a list that a link takes from; it adds at the other
 */
public record LinkSpec(Address source, Address destination, String key, Side oldEnd) {
    /** The link and the task that runs it. */
    private static final int OWN_BYTES = 1920;

    /** The most that its own queue and binding take, or its own channel on a topic of one partition. */
    private static final int INLET_BYTES = 2560;

    /** Returns the memory that a link takes without its inlet, which is counted as what it is. */
    long memoryBytes() {
        return OWN_BYTES + Sizes.of(source.name()) + Sizes.of(destination.name()) + Sizes.of(key);
    }

    /** Returns about what adding a link takes, with its inlet. */
    public long price() {
        return memoryBytes() + INLET_BYTES;
    }
}
