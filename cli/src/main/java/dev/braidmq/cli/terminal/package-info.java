/** What commands show and ask at a terminal: tables, progress, formats and failures. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cli.terminal;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
