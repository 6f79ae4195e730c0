package dev.braidmq.amqp10.message;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.message.Message;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The bytes of a message for its transfers, which are taken from the start on. A large body is read from the log as they are. */
public final class Payload implements AutoCloseable {
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0).asReadOnlyBuffer();

    /** A logged body above this is read from the log again when it must wait, rather than copied. */
    private static final int MAX_COPIED_BODY_BYTES = 16 << 10;

    /** Opens a body that is in the log. */
    private interface Log {
        BodyStream open(Runnable onLoaded);
    }

    // Each is consumed as it is written.
    private ByteBuffer head;
    private ByteBuffer inserts;
    private @Nullable ByteBuffer body;

    private final int bodyBytes;
    private @Nullable Log log;
    private @Nullable BodyStream stream;
    private boolean isKept;

    private int remaining;
    private int bodyOffset;

    /** How much is left of the insert that is being written. */
    private int insertBytesLeft;

    /** Makes it of all that comes before the body, and the inserts of {@link Sections}. */
    Payload(ByteBuffer head, ByteBuffer inserts, Message message, Engine engine) {
        this(head, inserts, message.body(), message.bodyBytes());
        log = message.isLogged() ? onLoaded -> engine.openBody(message, onLoaded) : null;
    }

    private Payload(ByteBuffer head, ByteBuffer inserts, @Nullable ByteBuffer body, int bodyBytes) {
        this.head = head;
        this.inserts = inserts;
        this.body = bodyBytes == 0 ? NO_BYTES : body == null ? null : body.duplicate();
        this.bodyBytes = bodyBytes;
        remaining = head.remaining() + bodyBytes;
        for (int at = 0; at < inserts.limit(); ) {
            int sizeBytes = inserts.getInt(at + Integer.BYTES);
            remaining += sizeBytes;
            at += Sections.INSERT_HEAD_BYTES + sizeBytes;
        }
    }

    /** Makes one of a message that is encoded already. */
    public static Payload of(ByteBuffer encoded) {
        return new Payload(encoded.duplicate(), NO_BYTES, null, 0);
    }

    public int remaining() {
        return remaining;
    }

    /** Whether all of it is in memory. If not, it must be kept before it is written. */
    public boolean isAtHand() {
        return body != null;
    }

    /** Returns how much memory it holds once it is kept. */
    public int heldBytes() {
        return head.remaining() + inserts.remaining() + (body == null ? 0 : body.remaining());
    }

    /**
     * Has what is left outlive its delivery, until this is closed.
     *
     * @param onLoaded runs when a part of the body has come that a write had to wait for
     */
    public void keep(Runnable onLoaded) {
        if (isKept) {
            return;
        }
        isKept = true;
        head = copyOf(head);
        inserts = copyOf(inserts);
        if (log != null && (body == null || (bodyOffset == 0 && bodyBytes > MAX_COPIED_BODY_BYTES))) {
            stream = log.open(onLoaded);
            body = null;
        } else {
            body = copyOf(Objects.requireNonNull(body));
        }
        log = null;
    }

    /** Writes up to so many bytes, and returns how many. They are fewer only at the end, or if the disk must be waited for. */
    public int writeTo(ByteBuf out, int maxBytes) throws IOException {
        int wanted = Math.min(maxBytes, remaining);
        int written = move(head, out, wanted);
        while (written < wanted) {
            int count = writeNext(out, wanted - written);
            if (count < 0) {
                break;
            }
            written += count;
        }
        remaining -= written;
        return written;
    }

    @Override
    public void close() {
        if (stream != null) {
            stream.close();
        }
    }

    /** Writes some of an insert or of the body, and returns how much, or -1 if the disk must be waited for. */
    private int writeNext(ByteBuf out, int maxBytes) throws IOException {
        if (insertBytesLeft == 0 && inserts.hasRemaining() && inserts.getInt(inserts.position()) == bodyOffset) {
            inserts.position(inserts.position() + Integer.BYTES);
            insertBytesLeft = inserts.getInt();
        }
        if (insertBytesLeft > 0) {
            int count = move(inserts, out, Math.min(maxBytes, insertBytesLeft));
            insertBytesLeft -= count;
            return count;
        }
        int untilInsert = (inserts.hasRemaining() ? inserts.getInt(inserts.position()) : bodyBytes) - bodyOffset;
        int most = Math.min(maxBytes, untilInsert);
        ByteBuffer bytes = body != null
                ? body
                : Objects.requireNonNull(stream, "it was not kept").next(most);
        if (bytes == null) {
            return -1;
        }
        int count = move(bytes, out, most);
        bodyOffset += count;
        return count;
    }

    private static int move(ByteBuffer from, ByteBuf out, int maxBytes) {
        int count = Math.min(maxBytes, from.remaining());
        if (count > 0) {
            int limit = from.limit();
            out.writeBytes(from.limit(from.position() + count));
            from.limit(limit);
        }
        return count;
    }

    private static ByteBuffer copyOf(ByteBuffer bytes) {
        return bytes.hasRemaining()
                ? ByteBuffer.allocate(bytes.remaining()).put(bytes).flip()
                : NO_BYTES;
    }
}
