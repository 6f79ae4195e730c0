package dev.braidmq.store.log;

/** The first four bytes of every record: a u8 type and the u24 size of the whole record. */
final class RecordHead {
    static final int BYTES = 4;

    private static final int MAX_RECORD_BYTES = 0xFF_FFFF;

    private RecordHead() {}

    static int of(int type, int sizeBytes) {
        if (sizeBytes > MAX_RECORD_BYTES) {
            throw new IllegalArgumentException("a record of " + sizeBytes + " bytes is too large");
        }
        return type << 24 | sizeBytes;
    }

    static int type(int head) {
        return head >>> 24;
    }

    static int sizeBytes(int head) {
        return head & MAX_RECORD_BYTES;
    }
}
