package dev.braidmq.amqp10.frames;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.Kind;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The described lists that the transport tells apart, which a client may name by code or by symbol. */
public enum Composite {
    OPEN(0x10),
    BEGIN(0x11),
    ATTACH(0x12),
    FLOW(0x13),
    TRANSFER(0x14),
    DISPOSITION(0x15),
    DETACH(0x16),
    END(0x17),
    CLOSE(0x18),
    RECEIVED(0x23),
    ACCEPTED(0x24),
    REJECTED(0x25),
    RELEASED(0x26),
    MODIFIED(0x27),
    SASL_INIT(0x41),
    SASL_RESPONSE(0x43);

    private static final List<Composite> ALL = List.of(values());

    final int code;
    private final String label = name().toLowerCase(Locale.ROOT).replace('_', '-');

    Composite(int code) {
        this.code = code;
    }

    /** Returns which of these a value is, if any. */
    static @Nullable Composite of(Encoded value) {
        Encoded descriptor = value.descriptor();
        boolean isCode = descriptor.kind() == Kind.ULONG;
        long code = isCode ? descriptor.number() : 0;
        for (int i = 0; i < ALL.size(); i++) {
            Composite each = ALL.get(i);
            if (isCode ? each.code == code : descriptor.is("amqp:" + each.label + ":list")) {
                return value.undescribed().kind() == Kind.LIST ? each : null;
            }
        }
        return null;
    }

    /** Returns its name as the specification spells it. */
    public String label() {
        return label;
    }
}
