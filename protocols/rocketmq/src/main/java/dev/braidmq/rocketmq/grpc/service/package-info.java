/** RocketMQ's messaging service, translated into the engine's commands. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.grpc.service;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
