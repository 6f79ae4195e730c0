/** Cuts a message's sections into an envelope and a body, puts them together for a delivery, and converts them. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.amqp10.message;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
