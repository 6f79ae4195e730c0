package dev.braidmq.store.format;

import java.io.IOException;

/** A file or a record was written by a later release, whose format this one cannot read. */
public final class NewerFormatException extends IOException {
    NewerFormatException(String file, int version, int newestFormat) {
        super(file + " has format version " + Integer.toUnsignedString(version)
                + ", which is newer than this release's " + newestFormat);
    }

    /** Names the file, or whatever else the record came from. */
    public NewerFormatException(String holder, NewerRecordException cause) {
        super(holder + " holds " + cause.getMessage() + ", which is newer than this release", cause);
    }
}
