/** The {@code braid} command: its arguments, output, signals, exit codes and log. */
@NullMarked
package dev.braidmq.cli;

import org.jspecify.annotations.NullMarked;
