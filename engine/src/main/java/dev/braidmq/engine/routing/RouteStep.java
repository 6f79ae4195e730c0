package dev.braidmq.engine.routing;

import dev.braidmq.engine.value.Address;
import org.jspecify.annotations.Nullable;

/**
 * One step that a message would take from an exchange, along a binding or a link.
 *
 * @param bindingKey the key that matches, or null for a step to an alternate exchange
 */
public record RouteStep(
        String exchange, Address to, @Nullable String bindingKey) {}
