package dev.braidmq.engine;

import dev.braidmq.store.HeldFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;

/**
 * The files of a data folder as they were at one moment. The broker leaves them alone, and so reclaims no space, until
 * this is closed.
 */
public final class Backup implements AutoCloseable {

    private final HeldFiles files;

    Backup(HeldFiles files) {
        this.files = files;
    }

    /** Returns each file's size by its name, in the order to copy them: without the last, the others do not open. */
    public Map<String, Long> sizes() {
        return files.sizes();
    }

    /** Reads so many bytes. It blocks, so any thread but the engine's may call it. */
    public ByteBuffer read(String name, long position, int sizeBytes) throws IOException {
        return files.read(name, position, sizeBytes);
    }

    /** Only the engine thread calls it. */
    @Override
    public void close() {
        files.close();
    }
}
