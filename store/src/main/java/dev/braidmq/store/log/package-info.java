/** The commit log: batches, the tail in memory, segments and packs on disk. */
@NullMarked
package dev.braidmq.store.log;

import org.jspecify.annotations.NullMarked;
