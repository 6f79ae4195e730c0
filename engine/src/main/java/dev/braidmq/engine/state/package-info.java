/** All features' durable state put together, for the few things that span it: recovery, imports and the catalog. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.state;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
