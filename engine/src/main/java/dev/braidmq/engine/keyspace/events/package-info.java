/** Keyspace notifications: the events, which of them each vhost has turned on, and the way to whoever publishes them. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.keyspace.events;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
