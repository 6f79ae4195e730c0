package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The fields of the properties section, in their order. */
public enum Field {
    MESSAGE_ID(null),
    USER_ID(Kind.BINARY),
    TO(Kind.STRING),
    SUBJECT(Kind.STRING),
    REPLY_TO(Kind.STRING),
    CORRELATION_ID(null),
    CONTENT_TYPE(Kind.SYMBOL),
    CONTENT_ENCODING(Kind.SYMBOL),
    ABSOLUTE_EXPIRY_TIME(Kind.TIMESTAMP),
    CREATION_TIME(Kind.TIMESTAMP),
    GROUP_ID(Kind.STRING),
    GROUP_SEQUENCE(Kind.UINT),
    REPLY_TO_GROUP_ID(Kind.STRING);

    public static final List<Field> ALL = List.of(values());

    /** An id has one of several types. */
    private final @Nullable Kind kind;

    Field(@Nullable Kind kind) {
        this.kind = kind;
    }

    /** Returns its name as the specification spells it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether the specification gives it a type. */
    public boolean has(Kind type) {
        return kind != null
                ? type == kind
                : (type == Kind.ULONG || type == Kind.UUID || type == Kind.BINARY || type == Kind.STRING);
    }

    /** Returns it from the list of a properties section, or null's value. */
    @SuppressWarnings("EnumOrdinal") // The specification fixes the order.
    public Encoded in(Encoded properties) {
        return properties.item(ordinal());
    }

    /** Refuses a value that has no meaning for it. As RabbitMQ checks none, any kind of text or integer passes for another. */
    void require(Kind type) {
        boolean fits = type == Kind.NULL
                || has(type)
                || (type.isText() && (kind == null || kind.isText() || kind == Kind.BINARY))
                || (type.isInteger() && (kind == null || kind.isInteger() || kind == Kind.TIMESTAMP));
        if (!fits) {
            throw InvalidInput.undecodable("a message's " + label() + " cannot be of type " + type.label());
        }
    }
}
