/** How the store's batches become Raft's entries and are found there again, and where a node can start from. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cluster.log;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
