/**
 * Dead letters: what becomes of a message that is rejected, expires or is over a limit, even if its queue is then
 * deleted.
 */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.deadletter;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
