package dev.braidmq.engine.keyspace.data;

import java.util.Locale;

/** What a key holds. */
public enum KeyType {
    STRING(0),
    LIST(1),
    HASH(2),
    SET(3),
    ZSET(4),
    STREAM(5);

    private final int code;

    KeyType(int code) {
        this.code = code;
    }

    /** Returns its number in the log, which keeps its meaning for good. */
    public int code() {
        return code;
    }

    public static KeyType ofCode(int code) {
        for (KeyType type : values()) {
            if (type.code == code) {
                return type;
            }
        }
        throw new IllegalArgumentException("unknown type of key " + code);
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
