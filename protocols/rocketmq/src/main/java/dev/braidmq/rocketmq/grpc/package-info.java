/** The gRPC port up to a client's first bytes. Nothing here loads gRPC or protobuf before then. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.rocketmq.grpc;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
