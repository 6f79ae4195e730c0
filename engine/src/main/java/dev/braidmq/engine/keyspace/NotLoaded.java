package dev.braidmq.engine.keyspace;

import java.util.function.Consumer;

/**
 * A command needs something that is on disk, or that takes more than one turn to prepare. It has changed nothing, and is to
 * be run again from its start.
 */
public final class NotLoaded extends RuntimeException {
    private final transient Consumer<Runnable> loader;

    NotLoaded(Consumer<Runnable> loader) {
        super(null, null, false, false);
        this.loader = loader;
    }

    /** Starts the wait. Call it once, and at once; the callback runs in a later task. */
    public void load(Runnable then) {
        loader.accept(then);
    }
}
