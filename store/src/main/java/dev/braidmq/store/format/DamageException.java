package dev.braidmq.store.format;

import java.io.IOException;

/** Stored bytes that were once acknowledged are missing or wrong. */
public final class DamageException extends IOException {
    /** Damage in a file that has no log addresses, or in a file as a whole. */
    public DamageException(String file, String problem) {
        super(file + " is damaged: " + problem);
    }

    public DamageException(String file, long address, String problem) {
        super(file + " is damaged at address " + address + ": " + problem);
    }
}
