/** POP: any member of a group leases single messages of a topic for a time, and acknowledges each. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.pop;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
