/** The benchmarks of long backlogs, many queues and pending delays. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.storage;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
