/** Links, which carry messages between exchanges, queues, topics and lists, and so from one protocol to another. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.link;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
