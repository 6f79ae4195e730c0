/** What the commands that work on a running broker share: the client of its HTTP API, and their flags. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cli.api;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
