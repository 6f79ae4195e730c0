package dev.braidmq.engine.value;

/** The hash that spreads keys over bindings and partitions. Users rely on a key staying put, so it never changes. */
public final class KeyHash {
    private KeyHash() {}

    public static long of(String key) {
        long hash = key.length();
        for (int i = 0; i < key.length(); i++) {
            hash = (hash ^ key.charAt(i)) * 0x100000001B3L;
        }
        return mix(hash);
    }

    /** Makes every bit of the result depend on every bit of the value. */
    public static long mix(long value) {
        long bits = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return bits ^ (bits >>> 31);
    }
}
