/**
 * Topics as they are to clients that choose partitions and offsets themselves: reads, and lookups by time, key or
 * locator.
 */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.partition;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
