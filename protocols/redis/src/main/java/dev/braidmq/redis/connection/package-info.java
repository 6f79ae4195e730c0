/** A Redis connection and its state, and how a request finds its command and is run. Owned by the engine thread. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.connection;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
