/** Order by key, fair shares and deduplication, over AMQP. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.keys;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
