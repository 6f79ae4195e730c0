/** How a client's messages come in: admission, single publishes, transactions and batches. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.publish;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
