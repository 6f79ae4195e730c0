/** The commands for keys of any type, for their expiry, and for strings. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.key;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
