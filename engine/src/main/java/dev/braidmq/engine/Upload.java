package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A body that arrives in pieces. A large one goes to the log a part at a time, so however many clients are sending
 * large messages, each holds at most one part in memory.
 */
public final class Upload implements AutoCloseable {
    /** However tight memory is, a body is not cut into more. */
    private static final int MAX_PARTS = 4096;

    private final Core core;
    private final int bodyBytes;
    private final int partBytes;
    private final List<BlobRef> parts = new ArrayList<>();
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int receivedBytes;

    Upload(Core core, int bodyBytes) {
        this.core = core;
        this.bodyBytes = bodyBytes;
        int shareBytes = Math.max(core.totals.uploadShareBytes(), bodyBytes / MAX_PARTS + 1);
        this.partBytes = Math.min(core.options.partBytes(), shareBytes);
    }

    public int missingBytes() {
        return bodyBytes - receivedBytes;
    }

    /** Returns how much memory the upload holds. */
    public int bufferedBytes() {
        return buffer.capacity();
    }

    /** Takes all that remains in a buffer, which must be no more than is missing. */
    public void append(ByteBuffer bytes) {
        if (bytes.remaining() > missingBytes()) {
            throw new IllegalArgumentException("the body is longer than was announced");
        }
        while (bytes.hasRemaining()) {
            int count = Math.min(bytes.remaining(), partBytes - buffer.position());
            makeRoom(count);
            buffer.put(bytes.slice(bytes.position(), count));
            bytes.position(bytes.position() + count);
            receivedBytes += count;
            if (bodyBytes > partBytes && (buffer.position() == partBytes || missingBytes() == 0)) {
                core.beginCommand();
                BlobRef part = core.blobs.appendPart(buffer.flip());
                core.pin(part);
                parts.add(part);
                buffer.clear();
            }
        }
    }

    /** Makes a message of the complete body, valid until this is closed. */
    public Message toMessage(Envelope envelope) {
        if (missingBytes() > 0) {
            throw new IllegalStateException("the body is incomplete");
        }
        return parts.isEmpty()
                ? Message.of(envelope, buffer.duplicate().flip())
                : new Message(envelope, bodyBytes, null, List.copyOf(parts));
    }

    /** Lets go of the parts, once the message has been published or given up. */
    @Override
    public void close() {
        core.unpin(parts);
        parts.clear();
        replaceBuffer(ByteBuffer.allocate(0));
    }

    private void makeRoom(int count) {
        if (buffer.remaining() < count) {
            int wanted = Math.max(2 * buffer.capacity(), buffer.position() + count);
            replaceBuffer(ByteBuffer.allocate(Math.min(wanted, Math.min(partBytes, bodyBytes)))
                    .put(buffer.flip()));
        }
    }

    private void replaceBuffer(ByteBuffer replacement) {
        core.totals.uploadBytes += replacement.capacity() - buffer.capacity();
        buffer = replacement;
    }
}
