/** The keys that queues and topics have seen, by which they tell a repeated publish from a new one. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.dedup;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
