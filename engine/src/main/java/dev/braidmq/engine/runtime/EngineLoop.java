package dev.braidmq.engine.runtime;

import java.util.concurrent.Executor;

/** The engine thread. */
public interface EngineLoop extends Executor {
    /** Runs a task after a delay. With none, it still runs only after waiting input and output have had their turn. */
    void schedule(long delayMillis, Runnable task);
}
