/** How clients share a total, and how rates are sampled. The engine and the sockets both need these, and know nothing of each other. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.shares;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
