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

    private Format1Records() {}

    /** Passes on the current records that do what one of format 1 did. */
    public static void translate(int type, FieldReader fields, Current current) {
        switch (type) {
            // Patterns keep Java's meaning until the upgrade ends, as what follows them was decided under it.
            case 14 -> current.apply(120, fields);
            case 25 -> current.apply(121, fields);
            case 1,
                    2,
                    3,
                    4, // epochs, ids and pins
                    10,
                    11,
                    12,
                    13,
                    15,
                    77, // access
                    20,
                    21,
                    22,
                    23,
                    24,
                    26, // topology
                    30,
                    31, // messages
                    40,
                    41,
                    42,
                    43,
                    44,
                    45,
                    46, // cursors
                    50,
                    51,
                    52,
                    53, // timers
                    60,
                    61,
                    62,
                    63,
                    64,
                    65, // topics and channels
                    66,
                    67,
                    68,
                    69,
                    70,
                    71,
                    72, // partitions
                    73,
                    74,
                    75,
                    76, // groups
                    80, // keys
                    90,
                    91, // links
                    100,
                    101,
                    102,
                    103,
                    104 // spreads
            -> current.apply(type, fields);
            default -> throw new NewerRecordException("a record of type " + type);
        }
    }
}
