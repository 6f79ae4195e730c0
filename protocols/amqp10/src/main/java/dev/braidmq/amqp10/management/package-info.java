/** The requests in the manner of HTTP by which RabbitMQ's AMQP 1.0 clients manage queues, exchanges and bindings. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.amqp10.management;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
