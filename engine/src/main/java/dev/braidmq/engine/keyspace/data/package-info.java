/** The immutable values that commands on keys take and return, and that the keyspace holds. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.keyspace.data;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
