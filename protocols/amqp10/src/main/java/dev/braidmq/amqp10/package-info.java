/** AMQP 1.0 as RabbitMQ speaks it: the state of connections, sessions and links. Owned by the engine thread. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.amqp10;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
