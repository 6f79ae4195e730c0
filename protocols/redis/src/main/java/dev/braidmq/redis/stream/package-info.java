/** The commands for streams and their consumer groups. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.stream;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
