package dev.braidmq.engine.keyed;

import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.settings.KeySelector;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the keys of stored messages for one task. What is on the disk comes back as null, and wakes that task later. */
final class KeyReader {
    /** The keys of one message, and the steps of a {@link Slice} that reading them took. */
    record Keys(Key order, Key fair, int steps) {
        static final Keys UNKNOWN = new Keys(Key.NONE, Key.NONE, Slice.DECISION);
    }

    private static final int STEPS_FOR_EACH = Slice.DECISION / 4;
    private static final int BYTES_IN_A_STEP = 128;

    /** A guess at how much larger a body gets when it is inflated. */
    private static final int INFLATION = 16;

    private final MessageBlobs blobs;
    private final @Nullable KeySelector orderBy;
    private final @Nullable KeySelector fairBy;
    private final boolean isOneKey;
    private final boolean needsBody;
    private final BodyReader bodies;

    KeyReader(MessageBlobs blobs, Ordering ordering, Task task) {
        this.blobs = blobs;
        this.orderBy = ordering.orderBy();
        this.fairBy = ordering.fairBy();
        this.isOneKey = Objects.equals(orderBy, fairBy);
        this.needsBody = (orderBy != null && orderBy.needsBody()) || (fairBy != null && fairBy.needsBody());
        this.bodies = blobs.bodyReader(task::wake);
    }

    @Nullable
    Keys read(SequenceReader reader, long offset, Entry entry) throws IOException {
        SequenceReader.Item item = reader.item(offset, entry);
        if (item == null) {
            return null;
        }
        Message message = needsBody ? blobs.readToDeliver(entry, item) : blobs.read(entry, item);
        if (needsBody && !bodies.hasLoaded(message)) {
            return null;
        }
        Key order = keyOf(orderBy, message);
        return new Keys(order, isOneKey ? order : keyOf(fairBy, message), stepsFor(message));
    }

    private Key keyOf(@Nullable KeySelector selector, Message message) throws IOException {
        return selector == null ? Key.NONE : Key.of(selector.keyOf(message, bodies));
    }

    private int stepsFor(Message message) {
        long bytes = message.envelope().properties().remaining();
        if (needsBody) {
            boolean isCompressed = bodies.dialectOf(message).isCompressed(message.envelope());
            bytes += (long) message.bodyBytes() * (isCompressed ? INFLATION : 1);
        }
        return (int) Math.min(Slice.MAX_LOOKS, STEPS_FOR_EACH + bytes / BYTES_IN_A_STEP);
    }
}
