package dev.braidmq.engine.message;

import dev.braidmq.store.Fetcher;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.ListIterator;
import org.jspecify.annotations.Nullable;

/**
 * Gets whole bodies, or their beginnings, for one reader, and inflates those that a producer compressed. What is not in
 * memory comes back as null, and the callback says when to ask again.
 */
public final class BodyReader {

    private final MessageBlobs blobs;
    private final Fetcher fetcher;
    private final Runnable onLoaded;

    private boolean loading;

    /** The first part of the body that it last loaded. Should that have been pushed out already, it is read at once. */
    private @Nullable BlobRef loaded;

    BodyReader(MessageBlobs blobs, Fetcher fetcher, Runnable onLoaded) {
        this.blobs = blobs;
        this.fetcher = fetcher;
        this.onLoaded = onLoaded;
    }

    /** Returns a body as it is stored. */
    public @Nullable ByteBuffer whole(Message message) throws IOException {
        return head(message, Integer.MAX_VALUE);
    }

    /** Returns up to so many bytes from the start of a body. */
    @Nullable
    ByteBuffer head(Message message, int maxBytes) throws IOException {
        int size = Math.min(maxBytes, message.bodyBytes());
        ByteBuffer atHand = message.body();
        if (atHand != null) {
            return atHand.slice(atHand.position(), size);
        }
        return hasLoaded(message.parts(), size) ? copyOf(message.parts(), size) : null;
    }

    public Dialect dialectOf(Message message) {
        return blobs.dialectOf(message.envelope());
    }

    /** Whether a whole body is in memory, or has just been. If not, the callback says when to ask again. */
    public boolean hasLoaded(Message message) {
        return message.body() != null || hasLoaded(message.parts(), message.bodyBytes());
    }

    /**
     * Gives a body as its producer's application wrote it, or as it is stored if it cannot be inflated. It never waits for
     * the callback, and blocks for a part that is not in memory.
     */
    public BodyParts plainParts(Message message) throws IOException {
        Dialect dialect = dialectOf(message);
        ByteBuffer atHand = message.body();
        if (dialect.isCompressed(message.envelope())) {
            ByteBuffer stored = atHand != null ? atHand : copyOf(message.parts(), message.bodyBytes());
            Dialect.Inflated inflated = dialect.inflate(message.envelope(), stored.duplicate());
            return BodyParts.of(inflated == null ? stored : inflated.body());
        } else if (atHand != null) {
            return BodyParts.of(atHand);
        }
        ListIterator<BlobRef> rest = message.parts().listIterator();
        return () -> {
            if (!rest.hasNext()) {
                return null;
            }
            rest.next();
            return partOf(message.parts(), rest.previousIndex());
        };
    }

    private boolean hasLoaded(List<BlobRef> parts, int bytes) {
        return !loading && (parts.get(0).equals(loaded) || !load(parts, 0, bytes));
    }

    private ByteBuffer copyOf(List<BlobRef> parts, int bytes) throws IOException {
        ByteBuffer head = ByteBuffer.allocate(bytes);
        for (int i = 0; head.hasRemaining(); i++) {
            ByteBuffer part = partOf(parts, i);
            head.put(part.slice(0, Math.min(part.remaining(), head.remaining())));
        }
        return head.flip();
    }

    private ByteBuffer partOf(List<BlobRef> parts, int index) throws IOException {
        Blob blob = fetcher.peek(parts.get(index));
        return blobs.bodyOf(blob != null ? blob : fetcher.readNow(parts.listIterator(index)));
    }

    /**
     * Returns a message as a reader of another protocol gets it. A body that is corrupt, or too large when inflated, stays
     * as it is. It logs nothing: see {@link #deliverable}.
     */
    public @Nullable Message inflated(Message message) throws IOException {
        Envelope envelope = message.envelope();
        Dialect dialect = blobs.dialectOf(envelope);
        if (!dialect.isCompressed(envelope)) {
            return message.from(dialect);
        }
        ByteBuffer compressed = head(message, Integer.MAX_VALUE);
        if (compressed == null) {
            return null;
        }
        Dialect.Inflated inflated = dialect.inflate(envelope, compressed);
        return inflated == null
                ? message
                : Message.of(inflated.envelope(), inflated.body()).from(dialect);
    }

    /** Logs an inflated body if it is large, so that it need not be held in memory while a slow consumer takes it. */
    public Message deliverable(Message message) {
        ByteBuffer body = message.body();
        return message.isLogged() || body == null ? message : blobs.messageOf(message.envelope(), body);
    }

    /** Returns up to so many bytes from the start of a body as its producer's application wrote it. */
    public @Nullable ByteBuffer plainHead(Message message, int maxBytes) throws IOException {
        Dialect dialect = blobs.dialectOf(message.envelope());
        boolean compressed = dialect.isCompressed(message.envelope());
        ByteBuffer head = head(message, compressed ? Integer.MAX_VALUE : maxBytes);
        Dialect.Inflated inflated = compressed && head != null ? dialect.inflate(message.envelope(), head) : null;
        return inflated == null
                ? head
                : inflated.body().slice(0, Math.min(maxBytes, inflated.body().remaining()));
    }

    /** Loads the parts from one on, as far as so many bytes reach, and returns whether any was missing. */
    private boolean load(List<BlobRef> parts, int from, long bytes) {
        long left = bytes;
        for (int i = from; i < parts.size() && left > 0; left -= parts.get(i++).sizeBytes()) {
            if (fetcher.peek(parts.get(i)) == null) {
                int next = i + 1;
                long rest = left - parts.get(i).sizeBytes();
                loading = true;
                fetcher.fetch(parts.listIterator(i), () -> {
                    if (!load(parts, next, rest)) {
                        loading = false;
                        loaded = parts.get(0);
                        onLoaded.run();
                    }
                });
                return true;
            }
        }
        return false;
    }
}
