/** The seam between the store and the file system, so that a simulated disk can stand in for the real one. */
@NullMarked
package dev.braidmq.store.disk;

import org.jspecify.annotations.NullMarked;
