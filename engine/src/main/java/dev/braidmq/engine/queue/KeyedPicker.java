package dev.braidmq.engine.queue;

import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.index.Entry;
import java.io.IOException;

/** Chooses the next message of a queue whose {@link Ordering} lets it be any that is ready, and not only a head. Volatile. */
public interface KeyedPicker {
    /** Makes the picker of a queue, which wakes that queue's dispatcher when it can go on. */
    interface Factory {
        KeyedPicker pickerFor(Queue queue, Ordering ordering, Task dispatcher);
    }

    /** What a search for the next message came to. */
    enum Outcome {
        FOUND,
        /** No message may go now. */
        NONE,
        SLICE_IS_OVER,
        WAITS_FOR_DISK
    }

    /** A ready message. */
    record Pick(Cursor cursor, long offset, Entry entry) {}

    Ordering ordering();

    /** Takes in what it has heard, and returns false if the slice ended first. It comes before any other work. */
    boolean catchUp(Slice slice);

    /** Looks for the message that goes next. */
    Outcome search(Slice slice) throws IOException;

    /** Returns what the last search found. */
    Pick found();

    /** Prepares for later searches, while no consumer has credit. */
    Outcome lookAhead(Slice slice, boolean hasConsumers);

    /** Hears that a consumer has been given what it found. */
    void served();

    /** Leaves out what it found for a while, as that is damaged. The message still holds its key. */
    void setAside();

    /** Hears that a message's lease has ended, or that it has been settled or has become ready. */
    void changed(int lane, long offset);

    /** Forgets all that it knows, after a change to many messages or to its queue. */
    void forget();

    /** Whether a new picker would have nothing to read again. */
    boolean isEmpty();

    /** Throws IllegalStateException if a message or a key could be left waiting for ever. */
    void checkInvariants();
}
