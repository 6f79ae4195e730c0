package dev.braidmq.engine.runtime;

import dev.braidmq.store.disk.Disk;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * All that an engine takes from the outside world, so that a simulation can supply it. Each executor runs its tasks
 * one at a time, in order; {@code StoreThreads} says what they are for.
 *
 * @param passwords runs password hashing
 * @param random must be unpredictable in production, and safe for any thread
 */
public record Environment(
        Disk disk,
        EngineLoop loop,
        Executor sync,
        Executor reads,
        Executor maintenance,
        Executor passwords,
        TimeSource clock,
        RandomGenerator random) {}
