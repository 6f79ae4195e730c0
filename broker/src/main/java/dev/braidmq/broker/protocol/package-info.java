/** The seam for a protocol: the descriptor that it gives the broker, and what the broker gives it. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.broker.protocol;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
