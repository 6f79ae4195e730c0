package dev.braidmq.engine.message;

import dev.braidmq.store.BlobReader;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a large body through, keeping none of it, so that damage is found before its message counts as consumed. A small
 * body is verified when its message is read.
 */
public final class BodyVerifier {

    private final MessageBlobs blobs;
    private final BlobReader reader;

    /** The first part of the body at hand, and how many of its parts are sound. */
    private @Nullable BlobRef first;

    private int soundCount;

    BodyVerifier(MessageBlobs blobs, BlobReader reader) {
        this.blobs = blobs;
        this.reader = reader;
    }

    /** Returns true once all parts are known to be sound, and false until the callback has run. It throws at damage. */
    public boolean verify(Message message) throws IOException {
        List<BlobRef> parts = message.parts();
        if (parts.isEmpty()) {
            return true;
        }
        blobs.requireNoKnownDamage(message);
        if (!parts.get(0).equals(first)) {
            first = parts.get(0);
            soundCount = 0;
        }
        while (soundCount < parts.size() && reader.read(parts, soundCount) != null) {
            soundCount++;
        }
        return soundCount == parts.size();
    }
}
