package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.Percent;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.message.BasicProperties;
import dev.braidmq.engine.message.DeathHeaders;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Value;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts a message's sections to the properties of AMQP 0-9-1, as RabbitMQ does. */
final class ToBasic {
    /** The type of a message whose body is encoded sections. */
    static final String ENCODED_TYPE = "amqp-1.0";

    static final String QUEUE_PREFIX = "/queues/";
    static final String CC_HEADER = "CC";

    private static final int MAX_SHORT_STRING_BYTES = 255;

    private ToBasic() {}

    static BasicProperties of(Sections sections) {
        Map<String, @Nullable String> all = new HashMap<>();
        all.put(Dialect.MESSAGE_ID, shortId(sections.property(Field.MESSAGE_ID)));
        all.put(Dialect.CORRELATION_ID, shortId(sections.property(Field.CORRELATION_ID)));
        all.put(Dialect.CONTENT_TYPE, sections.property(Field.CONTENT_TYPE).textOrNull());
        all.put(
                Dialect.CONTENT_ENCODING,
                sections.property(Field.CONTENT_ENCODING).textOrNull());
        all.put(Dialect.APP_ID, sections.property(Field.GROUP_ID).textOrNull());
        all.put(Dialect.REPLY_TO, queueIn(sections.property(Field.REPLY_TO).textOrNull()));
        all.put(
                Dialect.TYPE,
                sections.hasForm(Sections.Form.ENCODED)
                        ? ENCODED_TYPE
                        : sections.annotations().get(Annotations.BASIC_TYPE).textOrNull());
        Encoded user = sections.property(Field.USER_ID);
        all.put(Dialect.USER_ID, !user.isNull() && TypedValues.isCleanText(user.text()) ? user.text() : null);
        Map<String, String> texts = new HashMap<>();
        all.forEach((name, text) -> {
            if (text != null) {
                texts.put(name, text);
            }
        });
        Encoded created = sections.property(Field.CREATION_TIME);
        return new BasicProperties(texts, created.isNull() ? null : created.number() / 1000, headersOf(sections));
    }

    /** Returns the application properties, and the annotations that begin with "x-", which count before those. */
    static Map<String, TypedValue> headersOf(Sections sections) {
        Map<String, TypedValue> headers = TypedValues.readFields(sections.applicationProperties());
        addId(headers, "x-message-id", sections.property(Field.MESSAGE_ID));
        addId(headers, "x-correlation-id", sections.property(Field.CORRELATION_ID));
        sections.annotations().forEach((key, value) -> {
            if (key.kind().isText()) {
                addAnnotation(headers, key.text(), value);
            }
        });
        return headers;
    }

    /** Whether a header may come from something other than the application property of its name. */
    static boolean mayBeDerived(String header) {
        return header.startsWith("x-") || header.equals(CC_HEADER) || header.equals("timestamp_in_ms");
    }

    /** Returns a message-id or correlation-id as text, with a binary in hexadecimal. */
    static String idText(Encoded id) {
        return switch (id.kind()) {
            case STRING, SYMBOL -> id.text();
            case BINARY -> HexFormat.of().formatHex(id.content());
            case UUID -> TypedValues.UUID_PREFIX + id.uuid();
            case ULONG -> Long.toUnsignedString(id.number());
            default -> Long.toString(id.number());
        };
    }

    private static void addAnnotation(Map<String, TypedValue> headers, String name, Encoded value) {
        if (name.equals(Annotations.DEATHS)) {
            if (value.kind() == Kind.ARRAY) {
                headers.put(DeathHeaders.DEATHS, Annotations.deathsAsHeader(value));
            }
        } else if (name.equals("x-opt-rabbitmq-received-time") && value.kind() == Kind.TIMESTAMP) {
            headers.put("timestamp_in_ms", TypedValue.of(new Value.Whole(value.number())));
        } else if (name.startsWith("x-") && !isInternal(name)) {
            TypedValue typed = TypedValues.read(value);
            if (typed != null) {
                headers.put(name.equals(Annotations.CC) ? CC_HEADER : name, typed);
            }
        }
    }

    private static boolean isInternal(String name) {
        return name.startsWith("x-basic-")
                || name.equals(Annotations.EXCHANGE)
                || name.equals(Annotations.ROUTING_KEY)
                || name.equals(DeathHeaders.DEATHS);
    }

    /** An id that its property cannot hold becomes a header. */
    private static void addId(Map<String, TypedValue> headers, String name, Encoded id) {
        if (!id.isNull() && shortId(id) == null) {
            TypedValue.Type type = id.kind() == Kind.BINARY ? TypedValue.Type.BYTES : TypedValue.Type.TEXT;
            headers.put(name, new TypedValue.Scalar(type, new Value.Chars(id.text())));
        }
    }

    private static @Nullable String shortId(Encoded id) {
        return id.isNull() || id.kind() == Kind.BINARY || id.content().length > MAX_SHORT_STRING_BYTES
                ? null
                : idText(id);
    }

    private static @Nullable String queueIn(@Nullable String address) {
        return address != null && address.startsWith(QUEUE_PREFIX)
                ? Percent.decode(address.substring(QUEUE_PREFIX.length()))
                : address;
    }
}
