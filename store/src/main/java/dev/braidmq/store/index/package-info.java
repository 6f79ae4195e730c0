/** Sequences: append-only indexes that point into the log, and the files that hold their pages. */
@NullMarked
package dev.braidmq.store.index;

import org.jspecify.annotations.NullMarked;
