/** The filters of a link's source: where to start in a stream, and which of its messages to take. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.amqp10.filter;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
