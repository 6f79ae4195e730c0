/** All that the engine knows of format 1: how its records are read, and what is done once at the upgrade from it. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.format1;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
