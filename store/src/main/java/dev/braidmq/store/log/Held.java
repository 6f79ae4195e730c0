package dev.braidmq.store.log;

import java.util.function.Consumer;

/** A blob that the state keeps alive though no sequence has it, perhaps with the blobs that it links to. */
public record Held(BlobRef blob, boolean withLinks) {
    /** A record of a snapshot that refers to such blobs. It is asked on the thread that encodes it. */
    public interface Holder {
        void forEachHeld(Consumer<Held> visitor);
    }
}
