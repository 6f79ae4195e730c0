/**
 * Topics: their partitions and retention, the channels that follow them, stream consumers, and the fences of a
 * widening.
 */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.topic;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
