package dev.braidmq.engine.format1;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.NewerRecordException;

/**
 * Translates format 1's records into current ones. Each passes through here, whether it comes from a checkpoint, the
 * log or another node. A type whose layout or meaning changes gets a case that reads the old fields and writes the new.
 */
public final class Format1Records {
    /** Takes records of the current format. */
    public interface Current {
        void apply(int type, FieldReader fields);
    }

    private static final int LAST_TYPE = 104;

    private Format1Records() {}

    /** Passes on the current records that do what one of format 1 did. */
    public static void translate(int type, FieldReader fields, Current current) {
        if (type > LAST_TYPE) {
            throw new NewerRecordException("a record of type " + type);
        }
        switch (type) {
            // Patterns keep Java's meaning until the upgrade ends, as what follows them was decided under it.
            case 14 -> current.apply(120, fields);
            case 25 -> current.apply(121, fields);
            default -> current.apply(type, fields);
        }
    }
}
