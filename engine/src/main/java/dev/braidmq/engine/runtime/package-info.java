/** What every feature runs on: the recorder and its record types, the scheduler, the clock and the memory budget. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.runtime;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
