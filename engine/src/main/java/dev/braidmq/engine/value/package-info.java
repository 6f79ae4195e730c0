/** Plain values that every feature uses, and how records hold them. It depends on no other part of the engine. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.value;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
