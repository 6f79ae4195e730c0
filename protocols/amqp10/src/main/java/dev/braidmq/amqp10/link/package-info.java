/** The sessions and links of an open connection. Owned by the engine thread. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.amqp10.link;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
