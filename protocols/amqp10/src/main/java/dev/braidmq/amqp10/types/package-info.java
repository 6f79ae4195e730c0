/** AMQP 1.0's encoded values, checked and read where they lie. It builds no objects for what nobody asks about. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.amqp10.types;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
