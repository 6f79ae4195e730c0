/** Braid as it is shipped: the list of its protocols, a cluster's wiring, and the tools for a stopped broker's folder. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.server;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
