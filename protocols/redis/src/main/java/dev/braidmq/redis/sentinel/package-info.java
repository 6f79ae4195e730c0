/** Tells clients that are configured for Redis Sentinel where to connect. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.sentinel;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
