/** What a group has leased and acknowledged beyond its committed offsets. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.group.leases;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
