package dev.braidmq.engine.keyspace.data;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a string, a field or an item. Small ones are in memory, and the rest are in the log as a message's body would be, so that either can become
 * the other without a copy. Immutable.
 *
 * <pre>
 * a count of parts; if 0, the bytes; otherwise each part's address and size, then the value's size and its hash
 * </pre>
 */
public final class Payload {
    public static final Payload EMPTY = inline(new byte[0]);

    /** Of a value that was never in memory whole. */
    private static final int UNKNOWN_HASH = 0;

    private static final int OVERHEAD_BYTES = 56;
    private static final int PART_BYTES = 40;

    private final byte @Nullable [] inline;
    private final List<BlobRef> parts;
    private final int sizeBytes;
    private final int hash;

    Payload(byte @Nullable [] inline, List<BlobRef> parts, int sizeBytes, int hash) {
        this.inline = inline;
        this.parts = parts;
        this.sizeBytes = sizeBytes;
        this.hash = hash;
    }

    public static Payload inline(byte[] bytes) {
        return new Payload(bytes, List.of(), bytes.length, UNKNOWN_HASH);
    }

    /**
     * Makes a value of the blobs that hold a body. Giving the body too lets a search pass over it without reading it.
     */
    public static Payload logged(List<BlobRef> parts, int sizeBytes, @Nullable ByteBuffer body) {
        return new Payload(null, List.copyOf(parts), sizeBytes, body == null ? UNKNOWN_HASH : hashOf(body));
    }

    static int hashOf(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.duplicate());
        return (int) crc.getValue();
    }

    public static Payload read(FieldReader in) {
        return new ItemParser().readPayload(in).payload();
    }

    /** Returns the blobs that hold it, or none if it is in memory. */
    public List<BlobRef> parts() {
        return parts;
    }

    /** Returns it if it is in memory. */
    public @Nullable ByteBuffer atHand() {
        return inline == null ? null : ByteBuffer.wrap(inline).asReadOnlyBuffer();
    }

    /** Returns its own array if it is in memory. Nobody may change that. */
    public byte @Nullable [] inlineBytes() {
        return inline;
    }

    public int sizeBytes() {
        return sizeBytes;
    }

    public void writeTo(FieldWriter out) {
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

    public void forEachHeld(Consumer<Held> visitor) {
        parts.forEach(part -> visitor.accept(new Held(part, false)));
    }

    /** Returns its size if it is in the log, and otherwise 0. */
    public int loggedBytes() {
        return inline != null ? 0 : sizeBytes;
    }

    public long costBytes() {
        return OVERHEAD_BYTES + (inline != null ? sizeBytes : (long) PART_BYTES * parts.size());
    }

    /** See {@link Digests}. */
    public long digest() {
        return Digests.of(sizeBytes, hash);
    }
}
