package dev.braidmq.engine.message;

import dev.braidmq.store.BlobReader;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A body read from the log a part at a time, as fast as a client takes it. The parts stay pinned until it is closed,
 * since the message may be acknowledged, purged or deleted meanwhile.
 */
public final class BodyStream implements AutoCloseable {

    private final MessageBlobs blobs;
    private final Index index;
    private final List<BlobRef> parts;
    private final BlobReader reader;
    private int next;
    private int positionInPart;
    private boolean closed;

    BodyStream(MessageBlobs blobs, Index index, BlobReader reader, List<BlobRef> parts) {
        this.blobs = blobs;
        this.index = index;
        this.parts = parts;
        this.reader = reader;
        parts.forEach(index::pin);
    }

    public boolean hasNext() {
        return next < parts.size();
    }

    /** Returns up to so many more bytes, valid until the current task ends, or null until the callback has run. */
    public @Nullable ByteBuffer next(int maxBytes) throws IOException {
        Blob blob = reader.read(parts, next);
        if (blob == null) {
            return null;
        }
        ByteBuffer part = blobs.bodyOf(blob);
        ByteBuffer bytes = part.slice(positionInPart, Math.min(maxBytes, part.remaining() - positionInPart));
        positionInPart += bytes.remaining();
        if (positionInPart == part.remaining()) {
            positionInPart = 0;
            next++;
        }
        return bytes;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            parts.forEach(index::unpin);
        }
    }
}
