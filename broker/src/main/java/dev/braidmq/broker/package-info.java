/** Assembles a running broker from an engine, sockets and the descriptors of its protocols. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.broker;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
