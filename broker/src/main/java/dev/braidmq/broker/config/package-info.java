/** The broker's settings: one table, filled from flags, {@code BRAID_*} variables and a TOML file. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.broker.config;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
