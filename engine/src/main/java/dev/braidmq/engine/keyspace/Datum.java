package dev.braidmq.engine.keyspace;

import dev.braidmq.store.Held;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A value: small ones are in memory, and the rest are in the log as a message's body would be, so that either can become
 * the other without a copy. Immutable.
 *
 * <pre>
 * a count of parts; if 0, the bytes; otherwise each part's address and size, then the value's size and its hash
 * </pre>
 */
public final class Datum {
    /** Of a value that was never in memory whole. */
    private static final int UNKNOWN_HASH = 0;

    private static final int OVERHEAD_BYTES = 56;
    private static final int PART_BYTES = 40;

    final byte @Nullable [] inline;
    private final List<BlobRef> parts;
    private final int sizeBytes;
    private final int hash;

    private Datum(byte @Nullable [] inline, List<BlobRef> parts, int sizeBytes, int hash) {
        this.inline = inline;
        this.parts = parts;
        this.sizeBytes = sizeBytes;
        this.hash = hash;
    }

    static Datum inline(byte[] bytes) {
        return new Datum(bytes, List.of(), bytes.length, UNKNOWN_HASH);
    }

    /**
     * Makes a value of the blobs that hold a body. Giving the body too lets a search pass over it without reading it.
     */
    public static Datum logged(List<BlobRef> parts, int sizeBytes, @Nullable ByteBuffer body) {
        return new Datum(null, List.copyOf(parts), sizeBytes, body == null ? UNKNOWN_HASH : hashOf(body));
    }

    static int hashOf(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }

    static Datum read(FieldReader in) {
        BlobRef[] parts = new BlobRef[in.count()];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = new BlobRef(in.number(), in.integer());
        }
        return parts.length == 0
                ? inline(in.bytes())
                : new Datum(null, List.of(parts), in.integer(), (int) in.number());
    }

    /** Returns the blobs that hold it, or none if it is in memory. */
    public List<BlobRef> parts() {
        return parts;
    }

    /** Returns it if it is in memory. */
    public @Nullable ByteBuffer atHand() {
        return inline == null ? null : ByteBuffer.wrap(inline).asReadOnlyBuffer();
    }

    public int sizeBytes() {
        return sizeBytes;
    }

    void writeTo(FieldWriter out) {
        out.number(parts.size());
        if (inline != null) {
            out.bytes(inline);
            return;
        }
        for (int i = 0; i < parts.size(); i++) {
            out.number(parts.get(i).address()).number(parts.get(i).sizeBytes());
        }
        out.number(sizeBytes).number(Integer.toUnsignedLong(hash));
    }

    void forEachHeld(Consumer<Held> visitor) {
        parts.forEach(part -> visitor.accept(new Held(part, false)));
    }

    long costBytes() {
        return OVERHEAD_BYTES + (inline != null ? sizeBytes : (long) PART_BYTES * parts.size());
    }

    /** Whether it can be some bytes of the given size and hash. */
    boolean mayBe(int otherSizeBytes, int otherHash) {
        return sizeBytes == otherSizeBytes && (hash == UNKNOWN_HASH || hash == otherHash);
    }
}
