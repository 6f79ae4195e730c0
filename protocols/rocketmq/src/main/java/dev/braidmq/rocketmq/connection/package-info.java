/** A RocketMQ connection, what the broker holds for its users, and how a request finds its handler. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.connection;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
