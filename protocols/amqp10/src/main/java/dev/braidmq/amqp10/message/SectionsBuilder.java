package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.TypeWriter;
import java.nio.ByteBuffer;

/** Writes {@link Sections}, given in their order. */
final class SectionsBuilder {
    private final TypeWriter out = new TypeWriter();

    SectionsBuilder() {
        reset();
    }

    void reset() {
        out.reset()
                .octet(0)
                .int32(Sections.HEAD_BYTES)
                .int32(Sections.HEAD_BYTES)
                .int32(Sections.HEAD_BYTES);
    }

    int sizeBytes() {
        return out.sizeBytes();
    }

    /** Returns where to write a section of annotations or properties. {@link #ended} must follow. */
    TypeWriter out() {
        return out;
    }

    /** Has all that comes after a section start where that now ends. */
    void ended(Section section) {
        int first = switch (section) {
            case MESSAGE_ANNOTATIONS -> Sections.PROPERTIES_AT;
            case PROPERTIES -> Sections.APPLICATION_PROPERTIES_AT;
            default -> Sections.INSERTS_AT;
        };
        for (int at = first; at < Sections.HEAD_BYTES; at += Integer.BYTES) {
            out.setInt32(at, out.sizeBytes());
        }
    }

    void insert(int bodyOffset, ByteBuffer bytes) {
        out.int32(bodyOffset).int32(bytes.remaining()).raw(bytes);
    }

    /** Returns a view, valid until the next reset. */
    Sections build(Sections.Form form) {
        return new Sections(out.written().put(0, (byte) form.code));
    }
}
