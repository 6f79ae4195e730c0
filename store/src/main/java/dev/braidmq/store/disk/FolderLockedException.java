package dev.braidmq.store.disk;

import java.io.IOException;
import java.nio.file.Path;

/** Another broker has the data folder open. */
public final class FolderLockedException extends IOException {
    FolderLockedException(Path folder) {
        super("data folder " + folder + " is locked by another broker");
    }
}
