/** The commands for the broker as a whole: its status, cluster, clients, backups and speed. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cli.remote.broker;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
