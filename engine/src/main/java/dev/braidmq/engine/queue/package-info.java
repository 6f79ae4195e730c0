/** Queues: their cursors, the choice of the next message, what a consumer's verdict does, and retention. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.queue;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
