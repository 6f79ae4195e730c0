package dev.braidmq.store.disk;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The file system had no room for a write or a new file. It is the one I/O error that the store outlives. */
public final class DiskFullException extends IOException {
    public DiskFullException(String file, @Nullable Throwable cause) {
        super("no space left for " + file, cause);
    }
}
