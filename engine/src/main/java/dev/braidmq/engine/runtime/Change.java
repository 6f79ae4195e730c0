package dev.braidmq.engine.runtime;

import dev.braidmq.store.format.Recordable;

/**
 * One record of the log. It carries the outcome of a decision, so applying it decides nothing.
 *
 * <p>A change holds the objects that it is about, but {@link #writeTo} reads only their final fields, since a
 * checkpoint's changes are encoded on another thread.
 */
public interface Change extends Recordable {
    /** Changes durable state, by the same code when live and in recovery. */
    @Applies
    void apply();
}
