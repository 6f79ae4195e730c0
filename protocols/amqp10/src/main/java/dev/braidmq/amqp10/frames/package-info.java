/** Reads and writes the frames of AMQP 1.0. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.amqp10.frames;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
