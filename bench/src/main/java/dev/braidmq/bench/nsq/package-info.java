/** NSQ's rates beside nsqd's. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.nsq;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
