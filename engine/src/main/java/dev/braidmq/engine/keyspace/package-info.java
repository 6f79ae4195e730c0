/**
 * Redis's data: lists, streams, strings, hashes, sets and sorted sets under binary keys. Owned by the engine thread.
 *
 * <p>{@link dev.braidmq.engine.keyspace.Keys} is one client's way in. Its commands decide and record
 * {@link dev.braidmq.engine.keyspace.state.Edit edits}. Blocked clients, watches and reading ahead are here too, as
 * they are not durable.
 */
@ApiStatus.Internal
@NullMarked
package dev.braidmq.engine.keyspace;

import org.jetbrains.annotations.ApiStatus;
import org.jspecify.annotations.NullMarked;
