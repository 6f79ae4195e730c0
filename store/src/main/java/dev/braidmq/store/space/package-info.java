/** The arithmetic of disk space: what is alive in a file, what must stay free, and what a folder holds. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.store.space;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
