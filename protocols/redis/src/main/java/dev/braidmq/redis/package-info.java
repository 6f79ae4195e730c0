/** Redis's protocol over the engine's keyspace. Each family of commands has a package below this one. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
