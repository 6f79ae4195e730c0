/** Paged state: an ordered, counted map of bytes that lives on disk behind a bounded cache. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.store.paged;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
