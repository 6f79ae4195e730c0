/** Consumers and the messages that they hold: subscriptions, leases and credit. All of it is volatile. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.delivery;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
