/** How keys, members and pending entries are laid out in the store's paged map. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.keyspace.pages;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
