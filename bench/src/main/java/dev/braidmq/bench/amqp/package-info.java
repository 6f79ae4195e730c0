/** AMQP's rates beside RabbitMQ's, how they scale, and the clients that other benchmarks use. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.amqp;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
