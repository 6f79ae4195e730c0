package dev.braidmq.nsq;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import java.nio.ByteBuffer;
import java.util.List;

/** An NSQ message is a body and nothing else. */
public final class NsqDialect implements Dialect {
    private static final int ID = 2;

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

    @Override
    public int id() {
        return ID;
    }
}
