/** The messages that have come back to a lane: how often each has, and until when it waits there. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.queue.returns;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
