package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypeWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sections of a message, in the order that they must have. */
public enum Section {
    HEADER(0x70, "header", "list"),
    DELIVERY_ANNOTATIONS(0x71, "delivery-annotations", "map"),
    MESSAGE_ANNOTATIONS(0x72, "message-annotations", "map"),
    PROPERTIES(0x73, "properties", "list"),
    APPLICATION_PROPERTIES(0x74, "application-properties", "map"),
    DATA(0x75, "data", "binary"),
    AMQP_SEQUENCE(0x76, "amqp-sequence", "list"),
    AMQP_VALUE(0x77, "amqp-value", "*"),
    FOOTER(0x78, "footer", "map");

    private static final List<Section> ALL = List.of(values());

    private final int code;
    private final String label;
    private final String type;

    Section(int code, String label, String type) {
        this.code = code;
        this.label = label;
        this.type = type;
    }

    /** Returns the section that a descriptor names, or throws {@link InvalidInput}. */
    public static Section of(Encoded descriptor) {
        long index = descriptor.kind() == Kind.ULONG ? descriptor.number() - HEADER.code : -1;
        if (index >= 0 && index < ALL.size()) {
            return ALL.get((int) index);
        }
        for (Section section : ALL) {
            if (descriptor.is("amqp:" + section.label + ":" + section.type)) {
                return section;
            }
        }
        throw InvalidInput.undecodable("a message has something that is none of the sections that it may have");
    }

    /** Writes its descriptor. */
    public TypeWriter begin(TypeWriter out) {
        return out.described(code);
    }

    String label() {
        return label;
    }

    boolean isBody() {
        return this == DATA || this == AMQP_SEQUENCE || this == AMQP_VALUE;
    }

    /** Refuses it unless it may come after another, and has the right type. */
    void require(@Nullable Section previous, Kind kind) {
        if (previous != null) {
            boolean mayFollow =
                    (isBody() && previous.isBody()) ? (this == previous && this != AMQP_VALUE) : code > previous.code;
            if (!mayFollow) {
                throw InvalidInput.undecodable(
                        "a message's " + label + " section cannot follow its " + previous.label + " section");
            }
        }
        boolean fits = switch (this) {
            case AMQP_VALUE -> true;
            case DATA -> kind == Kind.BINARY;
            case AMQP_SEQUENCE -> kind == Kind.LIST;
            case HEADER, PROPERTIES -> kind == Kind.LIST || kind == Kind.NULL;
            default -> kind == Kind.MAP || kind == Kind.NULL;
        };
        if (!fits) {
            throw InvalidInput.undecodable(
                    "a message's " + label + " section must be of type " + type + ", not " + kind.label());
        }
    }
}
