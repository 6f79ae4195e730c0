package dev.braidmq.store;

import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Where a store's work runs. Each executor must run its tasks one at a time, in order.
 *
 * @param engine the thread that calls the store. It blocks only for a small commit on a quick disk.
 * @param sync writes and syncs the log
 * @param reads reads what is no longer in memory
 * @param maintenance writes checkpoints and reclaims space
 * @param nanoClock a monotonic clock, which times the commits
 */
public record StoreThreads(
        Executor engine, Executor sync, Executor reads, Executor maintenance, LongSupplier nanoClock) {}
