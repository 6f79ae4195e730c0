package dev.braidmq.engine.message;

import java.nio.ByteBuffer;
import java.util.List;

/** The item of a list, which is a body and nothing else. */
final class PlainDialect implements Dialect {
    static final int ID = 0;
    static final PlainDialect INSTANCE = new PlainDialect();
    static final Envelope ENVELOPE = new Envelope(
            "",
            "",
            List.of(),
            List.of(),
            ID,
            ByteBuffer.allocate(0),
            true,
            Envelope.NO_PRIORITY,
            Envelope.NO_TTL,
            List.of());

    private PlainDialect() {}

    @Override
    public int id() {
        return ID;
    }
}
