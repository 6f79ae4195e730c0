/**
 * The broker's behaviour, in terms of no protocol. {@link dev.braidmq.engine.Engine} is the way in, and everything is
 * owned by the engine thread.
 *
 * <p>Each package below this one is a feature, with its own durable state, records, part of a checkpoint and commands.
 * A command decides and then records changes, and only applying a change alters durable state.
 */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
