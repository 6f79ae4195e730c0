/** The rule by which clients share a total. The engine and the sockets both need it, and know nothing of each other. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.shares;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
