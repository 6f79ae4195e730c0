/** The commands for lists, hashes, sets and sorted sets, and those that scan or sort. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.collection;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
