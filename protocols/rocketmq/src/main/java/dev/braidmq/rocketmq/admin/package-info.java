/** The name server's routes, and the requests of operators' tools. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.admin;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
