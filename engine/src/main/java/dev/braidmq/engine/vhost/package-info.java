/** Vhosts, and what queues, topics and exchanges have in common: an id, a name in a vhost, and deletion. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.vhost;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
