/** What every benchmark needs: broker processes, their folders and ports, and the report. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.harness;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
