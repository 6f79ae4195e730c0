/** Job libraries on the Redis port: BullMQ and RQ, each in its own runtime. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.jobs;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
