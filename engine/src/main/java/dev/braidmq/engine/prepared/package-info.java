/**
 * Prepared messages, which RocketMQ calls half messages: logged, but in no partition until their sender commits them.
 */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.prepared;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
