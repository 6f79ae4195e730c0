/** Finds who holds the blobs and index pages that are damaged, reports them, and gives them up when an operator says so. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.damage;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
