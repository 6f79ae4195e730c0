/** Exchanges and bindings: finding where a message goes, and putting it there. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.routing;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
