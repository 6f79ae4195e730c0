/** The rates and failover time of three nodes. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.cluster;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
