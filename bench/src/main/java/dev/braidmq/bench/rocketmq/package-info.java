/** RocketMQ's rates beside RocketMQ's own. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.rocketmq;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
