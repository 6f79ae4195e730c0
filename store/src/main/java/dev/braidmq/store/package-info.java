/** One data folder: its recovery, checkpoints, cold reads and reclamation. It knows nothing of queues. */
@NullMarked
package dev.braidmq.store;

import org.jspecify.annotations.NullMarked;
