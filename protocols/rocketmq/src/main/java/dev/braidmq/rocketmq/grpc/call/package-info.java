/** gRPC's calls on the engine thread: their transport, who signed them, and the memory that they hold. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.grpc.call;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
