/** Counts of messages and their rates. All of it is volatile, and starts from 0 with the broker. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.stats;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
