package dev.braidmq.engine.queue;

import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.BodyVerifier;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a queue's next messages for its dispatcher. What is on the disk comes back as null, and wakes that later. */
final class HeadReader {
    private final MessageBlobs blobs;
    private final Task dispatcher;

    private @Nullable BodyReader bodies;
    private @Nullable BodyVerifier verifier;

    HeadReader(MessageBlobs blobs, Task dispatcher) {
        this.blobs = blobs;
        this.dispatcher = dispatcher;
    }

    @Nullable
    Entry entry(Cursor cursor) throws IOException {
        return dispatcher.readerOf(cursor.sequence()).entry(cursor.head());
    }

    @Nullable
    Message message(Cursor cursor, long offset, Entry entry) throws IOException {
        Message borrowed = blobs.borrow(entry);
        if (borrowed != null) {
            return borrowed;
        }
        SequenceReader.Item item = dispatcher.readerOf(cursor.sequence()).item(offset, entry);
        return item == null ? null : blobs.readToDeliver(entry, item);
    }

    /** A message that is settled as it is sent cannot come back, so all of it must be sound. False means to wait. */
    boolean verify(Message message) throws IOException {
        if (message.body() != null) {
            return true;
        }
        if (verifier == null) {
            verifier = blobs.bodyVerifier(dispatcher::wake);
        }
        return verifier.verify(message);
    }

    BodyReader bodies() {
        if (bodies == null) {
            bodies = blobs.bodyReader(dispatcher::wake);
        }
        return bodies;
    }
}
