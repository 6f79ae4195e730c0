/** What operators see of destinations and of the store, as values that are safe to keep. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.catalog;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
