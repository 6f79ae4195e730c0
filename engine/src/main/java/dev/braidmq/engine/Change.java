package dev.braidmq.engine;

import dev.braidmq.store.format.Recordable;

/**
 * One record of the log. It carries the outcome of a decision, so applying it decides nothing.
 *
 * <p>A change may hold the objects that it is about, but {@link #writeTo} reads only their final fields, since a
 * checkpoint's changes are encoded on another thread.
 */
interface Change extends Recordable {
    ChangeType kind();

    void applyTo(State state);

    @Override
    default int type() {
        return kind().number;
    }
}
