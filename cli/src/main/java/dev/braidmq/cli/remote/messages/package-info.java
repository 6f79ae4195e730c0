/** The commands that publish, show, redrive and replay messages. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.cli.remote.messages;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
