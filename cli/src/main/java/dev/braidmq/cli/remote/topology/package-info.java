/** The commands for queues, exchanges, topics, groups, links, policies and definitions files. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cli.remote.topology;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
