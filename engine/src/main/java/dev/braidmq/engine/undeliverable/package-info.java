/** The store of messages that could not be delivered although nobody asked to drop them, and its limits. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.undeliverable;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
