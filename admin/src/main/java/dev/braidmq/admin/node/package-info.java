/** What one node says of itself, whether or not it leads: its figures and its health checks. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.admin.node;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
