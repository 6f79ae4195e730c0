/** Elapsed time, by a clock that is passed in. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cluster.time;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
