package dev.braidmq.engine.link;

import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.value.Address;

/**
 * A link as it is asked for.
 *
 * @param key the binding key if the source is an exchange; otherwise, unless it is empty, the messages' new routing key
 * @param oldEnd the end of a list that a link takes from; it adds at the other
 */
public record LinkSpec(Address source, Address destination, String key, Side oldEnd) {}
