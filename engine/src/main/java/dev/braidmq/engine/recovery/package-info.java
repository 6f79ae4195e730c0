/** Applying stored records of every format, at a start or on a follower, and checking a stopped broker's data. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.recovery;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
