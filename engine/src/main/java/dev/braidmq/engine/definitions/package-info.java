/** Exporting users and topology, and importing them whole or not at all. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.definitions;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
