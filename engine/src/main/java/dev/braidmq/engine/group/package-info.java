/** Consumer groups: their members, and the offsets that they have committed in each topic. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.group;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
