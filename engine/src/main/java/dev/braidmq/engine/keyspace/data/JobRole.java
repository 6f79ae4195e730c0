package dev.braidmq.engine.keyspace.data;

/**
 * What the items of a key are to whoever counts waiting jobs, going by its type and by the names that job libraries use.
 * Checkpoints hold totals and marks that follow from this, so a change to the names is a change of format.
 */
public enum JobRole {
    /** No jobs, or finished ones. */
    NONE,
    /** A worker could take them now. */
    READY,
    /** They wait for a time, or for other jobs. */
    SCHEDULED,
    /** Workers have them. */
    ACTIVE;

    public static JobRole of(KeyType type, Bytes key) {
        return switch (type) {
            case LIST -> ofList(key.array());
            case ZSET -> ofSortedSet(key.array());
            case STREAM -> isBullMqs(key.array()) && isOfAQueue(key.array(), ":events") ? NONE : READY;
            case STRING, HASH, SET -> NONE;
        };
    }

    private static JobRole ofList(byte[] name) {
        if (!isBullMqs(name)) {
            return READY;
        } else if (isOfAQueue(name, ":active")) {
            return ACTIVE;
        }
        return isOfAQueue(name, ":logs")
                        || isOfAQueue(name, ":metrics:completed:data")
                        || isOfAQueue(name, ":metrics:failed:data")
                ? NONE
                : READY;
    }

    private static JobRole ofSortedSet(byte[] name) {
        if (hasAt(name, 0, "rq:")) {
            return hasAt(name, 0, "rq:scheduled:") || hasAt(name, 0, "rq:deferred:") ? SCHEDULED : NONE;
        } else if (isOfAQueue(name, ":prioritized")) {
            return READY;
        }
        return isOfAQueue(name, ":delayed")
                        || isOfAQueue(name, ":waiting-children")
                        || is(name, "schedule")
                        || is(name, "retry")
                ? SCHEDULED
                : NONE;
    }

    /** Some endings are too common to go by with any prefix but BullMQ's default. */
    private static boolean isBullMqs(byte[] name) {
        return hasAt(name, 0, "bull:") || hasAt(name, 0, "{bull}:");
    }

    /** Whether a name is {@code PREFIX:QUEUE} and an ending. */
    private static boolean isOfAQueue(byte[] name, String ending) {
        int end = name.length - ending.length();
        if (hasAt(name, end, ending)) {
            for (int i = 0; i < end; i++) {
                if (name[i] == ':') {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean is(byte[] name, String text) {
        return name.length == text.length() && hasAt(name, 0, text);
    }

    private static boolean hasAt(byte[] name, int from, String text) {
        if (from < 0 || from + text.length() > name.length) {
            return false;
        }
        for (int i = 0; i < text.length(); i++) {
            if (name[from + i] != text.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}
