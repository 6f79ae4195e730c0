/** Redis's rates beside Redis's own, and one very long list. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.redis;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
