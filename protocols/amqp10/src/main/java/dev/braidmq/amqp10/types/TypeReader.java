package dev.braidmq.amqp10.types;

import java.nio.ByteBuffer;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.jspecify.annotations.Nullable;

/**
 * Walks values that a client sent, and checks their sizes, counts and depth against the bytes that are there. A decoder that
 * trusts those can then be given them. It throws {@link InvalidInput}.
 */
public final class TypeReader {
    private final ByteBuffer bytes;
    private final int maxDepth;
    private int at;

    /** Reads what remains in a buffer, without consuming it. Lists, maps, arrays and described values may nest so deep. */
    public TypeReader(ByteBuffer bytes, int maxDepth) {
        this.bytes = bytes;
        this.maxDepth = maxDepth;
        this.at = bytes.position();
    }

    /** Returns the bytes of one field of a described list that has been checked, or null if that is absent or null. */
    public static @Nullable ByteBuffer field(ByteBuffer describedList, int index) {
        Encoded field = Encoded.at(describedList, describedList.position())
                .undescribed()
                .item(index);
        return field.isNull() ? null : field.raw();
    }

    /** Returns the buffer's index of the next value. */
    public int position() {
        return at;
    }

    public boolean hasNext() {
        return at < bytes.limit();
    }

    /** Checks the next value, and moves past it. */
    public void skip() {
        skipValue(bytes.limit(), maxDepth);
    }

    /** Does the same, and returns the value. */
    public Encoded next() {
        int start = at;
        skip();
        return Encoded.at(bytes, start);
    }

    /** Does the same, and returns a view of the value's bytes. */
    public ByteBuffer raw() {
        return next().raw();
    }

    private void skipValue(int end, int depthLeft) {
        byte code = bytes.get(take(1, end));
        if (code == EncodingCodes.DESCRIBED_TYPE_INDICATOR) {
            skipValue(end, deeper(depthLeft));
            skipValue(end, depthLeft - 1);
        } else {
            skipContent(code, end, depthLeft);
        }
    }

    private void skipContent(byte code, int end, int depthLeft) {
        Kind kind = Kind.of(code);
        int fieldBytes = Kind.sizeFieldBytes(code);
        int start = take(Kind.contentBytes(code, bytes, take(fieldBytes, end)), end);
        if (fieldBytes > 0 && (kind == Kind.LIST || kind == Kind.MAP || kind == Kind.ARRAY)) {
            int ownEnd = at;
            at = start;
            skipItems(kind, Kind.contentBytes(code, bytes, take(fieldBytes, ownEnd)), ownEnd, deeper(depthLeft));
        }
    }

    private void skipItems(Kind kind, long count, int end, int depthLeft) {
        // The elements of an array may take no bytes, so that a few could stand for billions.
        if (count > end - at) {
            throw InvalidInput.undecodable(
                    "a value of type " + kind.label() + " declares " + count + " elements in " + (end - at) + " bytes");
        } else if (kind == Kind.MAP && count % 2 != 0) {
            throw InvalidInput.undecodable("a map has a key without a value");
        }
        if (kind == Kind.ARRAY) {
            skipElements(count, end, depthLeft);
        } else {
            for (long i = 0; i < count; i++) {
                skipValue(end, depthLeft);
            }
        }
        if (at != end) {
            throw InvalidInput.undecodable("a value of type " + kind.label() + " has bytes after its last element");
        }
    }

    private void skipElements(long count, int end, int depthLeft) {
        if (count == 0 && at == end) {
            // Some clients give an empty array no constructor.
            return;
        }
        int left = depthLeft;
        byte code = bytes.get(take(1, end));
        while (code == EncodingCodes.DESCRIBED_TYPE_INDICATOR) {
            left = deeper(left);
            skipValue(end, left);
            code = bytes.get(take(1, end));
        }
        for (long i = 0; i < count; i++) {
            skipContent(code, end, left);
        }
    }

    private static int deeper(int depthLeft) {
        if (depthLeft <= 0) {
            throw InvalidInput.undecodable("values nest deeper than the broker's --max-table-depth");
        }
        return depthLeft - 1;
    }

    private int take(long sizeBytes, int end) {
        if (sizeBytes > end - at) {
            throw InvalidInput.undecodable("a value runs past the end of what holds it");
        }
        int start = at;
        at += (int) sizeBytes;
        return start;
    }
}
