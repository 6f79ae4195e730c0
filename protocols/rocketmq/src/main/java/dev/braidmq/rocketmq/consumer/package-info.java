/** The requests of consumers: membership, pulls, offsets and retries. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.consumer;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
