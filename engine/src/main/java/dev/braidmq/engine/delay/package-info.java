/** Delayed messages and retries that wait: durable timers, and the task that fires them. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.delay;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
