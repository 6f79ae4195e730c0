/** What the clients of each vhost have done: the counts of commands and errors, and the slow log. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.redis.stats;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
