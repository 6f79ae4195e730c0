package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypeWriter;
import java.nio.ByteBuffer;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a message into sections as its bytes arrive, wherever the transfers end. A body's sections are passed on in pieces,
 * and are not looked into. The others are gathered whole. It throws {@link InvalidInput}.
 */
final class SectionCutter {
    /** The bytes that it is given are valid only during the call, unless they are those of a body. */
    interface Listener {
        /** Takes a section that is no part of the body. Its descriptor, type and size have been checked. */
        void section(Section section, ByteBuffer whole);

        /** Takes the start of a body's section: all before the bytes of its value, which is of some type. */
        void bodySection(Section section, Kind kind, ByteBuffer start);

        /** Takes some of those bytes. */
        void body(ByteBuffer bytes, int index, int count);
    }

    private static final int MAX_DESCRIPTORS = 32;

    private final Listener listener;

    /** The beginning of a section that a transfer ended in. */
    private @Nullable TypeWriter carried;

    private @Nullable Section previous;
    private boolean hasBody;
    private long bodyBytesLeft;

    // What was found out by the last measuring that came to an end.
    private Section section = Section.HEADER;
    private Kind kind = Kind.NULL;
    private long contentBytes;

    SectionCutter(Listener listener) {
        this.listener = listener;
    }

    void reset() {
        carried = null;
        previous = null;
        hasBody = false;
        bodyBytesLeft = 0;
    }

    int bufferedBytes() {
        return carried == null ? 0 : carried.sizeBytes();
    }

    /** Takes what remains in a buffer, without consuming it. */
    void append(ByteBuffer bytes) {
        int at = bytes.position();
        while (at < bytes.limit()) {
            if (bodyBytesLeft > 0) {
                int count = (int) Math.min(bodyBytesLeft, bytes.limit() - at);
                listener.body(bytes, at, count);
                bodyBytesLeft -= count;
                at += count;
            } else {
                at += carried == null ? start(bytes, at) : resume(carried, bytes, at);
            }
        }
    }

    /** Refuses a message that is not whole. */
    void finish() {
        if (carried != null || bodyBytesLeft > 0) {
            throw InvalidInput.undecodable("a message ends in the middle of a section");
        } else if (!hasBody) {
            throw InvalidInput.undecodable(
                    "a message has no body: it needs a data, amqp-sequence or amqp-value section");
        }
    }

    private int start(ByteBuffer bytes, int at) {
        int needed = neededBytes(bytes, at);
        int available = bytes.limit() - at;
        if (needed > available) {
            carried = new TypeWriter().raw(bytes, at, available);
            return available;
        }
        take(bytes.slice(at, needed));
        return needed;
    }

    private int resume(TypeWriter begun, ByteBuffer bytes, int at) {
        int count = Math.min(neededBytes(begun.written(), 0) - begun.sizeBytes(), bytes.limit() - at);
        ByteBuffer all = begun.raw(bytes, at, count).written();
        if (neededBytes(all, 0) == all.remaining()) {
            carried = null;
            take(all);
        }
        return count;
    }

    private void take(ByteBuffer bytes) {
        previous = section;
        if (section.isBody()) {
            hasBody = true;
            bodyBytesLeft = contentBytes;
            listener.bodySection(section, kind, bytes);
        } else {
            listener.section(section, bytes);
        }
    }

    private int neededBytes(ByteBuffer bytes, int start) {
        long needed = measure(bytes, start) - start;
        if (needed > MessageLimits.MAX_ENVELOPE_BYTES) {
            throw tooLarge();
        }
        return (int) needed;
    }

    static InvalidInput tooLarge() {
        return new InvalidInput(
                InvalidInput.MESSAGE_SIZE_EXCEEDED,
                "a message's annotations, properties and footer, with some bytes for each data section, may take at most "
                        + MessageLimits.MAX_ENVELOPE_BYTES + " bytes");
    }

    /** Returns where a section ends, or the start of one of a body. If that is beyond the limit, it may end later still. */
    private long measure(ByteBuffer bytes, int start) {
        if (bytes.get(start) != EncodingCodes.DESCRIBED_TYPE_INDICATOR) {
            throw InvalidInput.undecodable("a message has a value where a section should start");
        }
        long at = start;
        int descriptors = 0;
        while (at < bytes.limit() && bytes.get((int) at) == EncodingCodes.DESCRIBED_TYPE_INDICATOR) {
            if (++descriptors > MAX_DESCRIPTORS) {
                throw InvalidInput.undecodable("a section's value has more than " + MAX_DESCRIPTORS + " descriptors");
            }
            at = contentStart(bytes, at + 1);
            at += at > bytes.limit() ? 0 : contentBytes;
        }
        long contentStart = contentStart(bytes, at);
        if (contentStart > bytes.limit()) {
            return contentStart;
        }
        kind = descriptors > 1 ? Kind.DESCRIBED : kind;
        section = Section.of(Encoded.at(bytes, start + 1));
        section.require(previous, kind);
        return section.isBody() ? contentStart : contentStart + contentBytes;
    }

    /** Returns where the bytes of a value start, and notes its type and size if the buffer goes that far. */
    private long contentStart(ByteBuffer bytes, long at) {
        if (at >= bytes.limit()) {
            return at + 1;
        }
        byte code = bytes.get((int) at);
        kind = Kind.of(code);
        if (kind == Kind.DESCRIBED) {
            throw InvalidInput.undecodable("a descriptor in a message is itself described");
        }
        long start = at + 1 + Kind.sizeFieldBytes(code);
        if (start <= bytes.limit()) {
            contentBytes = Kind.contentBytes(code, bytes, (int) at + 1);
        }
        return start;
    }
}
