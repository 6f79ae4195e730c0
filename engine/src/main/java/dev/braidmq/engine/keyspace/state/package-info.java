/** The keyspace's durable state, and the edits that change it. Applying an edit never needs the disk. */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.keyspace.state;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
