package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The property bytes of an envelope: the sections of a message as they came, but for its header and the body's own bytes.
 * So the body of data sections, or of one string or binary, is stored plain, as every other protocol wants it.
 *
 * <pre>
 * u8   the form of the body
 * u32  where the properties section starts, and likewise the application-properties section and the inserts
 * ...  the message-annotations, properties and application-properties sections, each if there is one
 * ...  inserts: u32 offset in the body, u32 size, and the bytes that go there: the start of a section, or the footer
 * </pre>
 */
public final class Sections {
    static final int PROPERTIES_AT = 1;
    static final int APPLICATION_PROPERTIES_AT = 5;
    static final int INSERTS_AT = 9;
    static final int HEAD_BYTES = 13;
    static final int INSERT_HEAD_BYTES = 8;

    /** What the stored body is. */
    enum Form {
        /** The bytes of one or more data sections. */
        DATA(0),
        /** The bytes of an amqp-value that is a string, symbol or binary. */
        PLAIN_VALUE(1),
        /** Whole sections, for any other amqp-value and for amqp-sequences. */
        ENCODED(2);

        final int code;

        Form(int code) {
            this.code = code;
        }
    }

    private final ByteBuffer bytes;

    Sections(ByteBuffer bytes) {
        this.bytes = bytes.position() == 0 ? bytes : bytes.slice();
    }

    /** Returns the sections of a message from any protocol. */
    public static Sections of(Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        return envelope.dialect() == Amqp10Dialect.ID
                ? new Sections(envelope.properties())
                : FromBasic.sectionsOf(delivery);
    }

    /** Returns a field of the properties, or null's value. */
    public Encoded property(Field field) {
        return field.in(between(bytes.getInt(PROPERTIES_AT), bytes.getInt(APPLICATION_PROPERTIES_AT)));
    }

    /** Returns a map, or null's value. */
    public Encoded applicationProperties() {
        return between(bytes.getInt(APPLICATION_PROPERTIES_AT), insertsStart());
    }

    /** Returns a map, or null's value. */
    Encoded annotations() {
        return between(HEAD_BYTES, bareStart());
    }

    boolean hasForm(Form form) {
        return bytes.get(0) == form.code;
    }

    ByteBuffer bytes() {
        return bytes;
    }

    /** Returns where the bare message starts, of which no byte may change. */
    int bareStart() {
        return bytes.getInt(PROPERTIES_AT);
    }

    int insertsStart() {
        return bytes.getInt(INSERTS_AT);
    }

    /** Returns the bytes of an insert, counting from 0. They are none if there are not so many. */
    ByteBuffer insert(int index) {
        int at = insertsStart();
        for (int i = 0; i < index && at < bytes.limit(); i++) {
            at += INSERT_HEAD_BYTES + bytes.getInt(at + Integer.BYTES);
        }
        return at < bytes.limit()
                ? bytes.slice(at + INSERT_HEAD_BYTES, bytes.getInt(at + Integer.BYTES))
                : ByteBuffer.allocate(0);
    }

    /** Writes the annotations whose names are not to be left out as entries of a map, and returns how many they are. */
    int copyAnnotations(TypeWriter out, Predicate<String> isLeftOut) {
        List<Encoded> items = annotations().items();
        int count = 0;
        for (int i = 0; i < items.size(); i += 2) {
            Encoded key = items.get(i);
            if (!key.kind().isText() || !isLeftOut.test(key.text())) {
                out.raw(key.raw()).raw(items.get(i + 1).raw());
                count++;
            }
        }
        return count;
    }

    /** Returns the bytes of these sections with some annotations removed and others set. */
    ByteBuffer withAnnotations(Predicate<String> isRemoved, Map<String, Value> set) {
        TypeWriter out = new TypeWriter().raw(bytes, 0, HEAD_BYTES);
        int start = Section.MESSAGE_ANNOTATIONS.begin(out).begin();
        int count = copyAnnotations(out, isRemoved.or(set::containsKey));
        set.forEach((name, value) -> TypedValues.write(out.symbol(name), TypedValue.of(value)));
        int growth = out.endMap(start, count + set.size()).sizeBytes() - bareStart();
        for (int at = PROPERTIES_AT; at < HEAD_BYTES; at += Integer.BYTES) {
            out.setInt32(at, bytes.getInt(at) + growth);
        }
        return out.raw(bytes, bareStart(), bytes.limit() - bareStart()).written();
    }

    private Encoded between(int start, int end) {
        return start == end ? Encoded.NULL : Encoded.at(bytes, start).undescribed();
    }
}
