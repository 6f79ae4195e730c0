package dev.braidmq.store.format;

/**
 * Bytes that pass their checksum hold a kind of record that this release does not know. Whoever knows where they came
 * from turns this into a {@link NewerFormatException}.
 */
public final class NewerRecordException extends RuntimeException {
    /** Names what was met, such as "a record of type 200". */
    public NewerRecordException(String what) {
        super(what);
    }
}
