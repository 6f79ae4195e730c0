package dev.braidmq.nsq;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.message.Message;
import dev.braidmq.net.Outbox;
import dev.braidmq.net.Outbox.Timing;
import dev.braidmq.net.PlainSource;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Puts one connection's frames in its outbox.
 *
 * <pre>
 * frame    i32 size of all that follows, i32 type (0 response, 1 error, 2 message), data
 * message  i64 time in nanoseconds since 1970, u16 attempts, 16 bytes of id in lower-case hex, body
 * </pre>
 */
final class Frames {
    private static final int RESPONSE = 0;
    private static final int ERROR = 1;
    private static final int MESSAGE = 2;
    private static final int HEAD_BYTES = 8;
    private static final int MESSAGE_HEAD_BYTES = 26;

    private final Engine engine;
    private final Outbox outbox;

    Frames(Engine engine, Outbox outbox) {
        this.engine = engine;
        this.outbox = outbox;
    }

    /** Answers once all that was done before is committed. */
    void response(String text) {
        write(RESPONSE, text, Timing.AFTER_COMMIT);
    }

    /** Sends a heartbeat or a step of the handshake, which reveal nothing of the log. */
    void responseAtOnce(String text) {
        write(RESPONSE, text, Timing.AT_ONCE);
    }

    /** An error promises nothing, and may be about the disk, so it does not wait for it. */
    void error(String text) {
        write(ERROR, text, Timing.AT_ONCE);
    }

    void message(Delivery delivery, long id) {
        Message message = delivery.message();
        ByteBuffer body = outbox.mayHold(message.bodyBytes()) ? message.body() : null;
        ByteBuf out = outbox.buffer(HEAD_BYTES + MESSAGE_HEAD_BYTES + (body == null ? 0 : body.remaining()))
                .writeInt(Integer.BYTES + MESSAGE_HEAD_BYTES + message.bodyBytes())
                .writeInt(MESSAGE)
                .writeLong(delivery.timeMillis() * 1_000_000)
                .writeShort(Math.min(delivery.returnCount() + 1, Character.MAX_VALUE))
                .writeLong(hex((int) (id >>> Integer.SIZE)))
                .writeLong(hex((int) id));
        if (body != null) {
            out.writeBytes(body.duplicate());
        } else {
            BodyStream stream = engine.openBody(message, outbox::send);
            outbox.stream(new PlainSource(stream::hasNext, stream::next, stream::close), message.bodyBytes());
        }
    }

    /** Returns eight hex digits, a byte each. */
    private static long hex(int value) {
        long digits = 0;
        for (int shift = Integer.SIZE - 4; shift >= 0; shift -= 4) {
            int digit = value >>> shift & 0xF;
            digits = digits << Byte.SIZE | (digit < 10 ? '0' + digit : 'a' + digit - 10);
        }
        return digits;
    }

    private void write(int type, String text, Timing timing) {
        byte[] data = text.getBytes(StandardCharsets.UTF_8);
        outbox.buffer(HEAD_BYTES + data.length, timing)
                .writeInt(Integer.BYTES + data.length)
                .writeInt(type)
                .writeBytes(data);
    }
}
