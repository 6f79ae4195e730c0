package dev.braidmq.engine.delivery;

import dev.braidmq.engine.value.Value;
import java.util.Map;

/**
 * How to consume.
 *
 * @param prefetch how many messages it may hold unacknowledged, or 0 for as many as its {@link Leases} allow
 * @param autoAck whether a message is settled as it is sent
 * @param exclusive whether it must be its queue's only consumer
 * @param arguments {@code x-priority} and {@code x-consumer-timeout}, and for a topic those that begin with {@code x-stream-}
 */
public record ConsumeOptions(int prefetch, boolean autoAck, boolean exclusive, Map<String, Value> arguments) {}
