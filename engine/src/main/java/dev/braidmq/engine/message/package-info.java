/** Envelopes and bodies: how the log holds them, and how large ones are received and read in parts. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.message;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
