/** The broker's settings: one table, filled from flags, {@code BRAID_*} variables and a TOML file. */
@NullMarked
package dev.braidmq.server.config;

import org.jspecify.annotations.NullMarked;
