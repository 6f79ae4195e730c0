/** The benchmark of a steady client beside careless ones. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.bench.neighbours;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
