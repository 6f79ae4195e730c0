/** Policies, and the settings that they give to queues, topics and exchanges. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.policy;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
