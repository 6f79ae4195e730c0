/** A message's properties, delay and compression, and how messages cross to and from other protocols. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.message;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
