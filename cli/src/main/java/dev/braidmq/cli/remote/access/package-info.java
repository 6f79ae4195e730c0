/** The commands for users, permissions and vhosts. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cli.remote.access;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
