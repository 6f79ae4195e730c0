package dev.braidmq.engine;

import dev.braidmq.store.BlobReader;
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
    private final Core core;
    private final List<BlobRef> parts;
    private final BlobReader reader;
    private int next;
    private int positionInPart;
    private boolean closed;

    BodyStream(Core core, List<BlobRef> parts, Runnable onLoaded) {
        this.core = core;
        this.parts = parts;
        this.reader = core.store.blobReader(onLoaded);
        parts.forEach(core.state.index::pin);
    }

    public boolean hasNext() {
        return next < parts.size();
    }

    /** Returns up to so many more bytes, valid until the current task ends, or null until the callback has run. */
    public @Nullable ByteBuffer next(int maxBytes) throws IOException {
        Blob blob = core.blobs.readPart(reader, parts, next);
        if (blob == null) {
            return null;
        }
        ByteBuffer part = core.blobs.bodyOf(blob);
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
            parts.forEach(core.state.index::unpin);
        }
    }
}
