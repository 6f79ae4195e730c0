package dev.braidmq.engine.message;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.shares.FairShares;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A body that arrives in pieces. A large one goes to the log a part at a time, so however many clients are sending
 * large messages, each holds at most one part in memory.
 */
public final class Upload implements AutoCloseable {

    private final LargeBodies bodies;
    private int bodyBytes;
    private final int partBytes;
    private final FairShares.Share share;
    private final List<BlobRef> parts = new ArrayList<>();
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private int receivedBytes;
    private boolean metReserve;

    /** Its buffer counts at its largest from the start, when the size of its parts is decided. */
    private int reservedBytes;

    Upload(LargeBodies bodies, int bodyBytes, int partBytes, FairShares.Share share) {
        this.bodies = bodies;
        this.bodyBytes = bodyBytes;
        this.partBytes = partBytes;
        this.share = share;
        this.reservedBytes = Math.min(partBytes, bodyBytes);
        share.add(reservedBytes);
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
                logPart();
                buffer.clear();
            }
        }
    }

    /** Ends a body of which only the greatest size was known. */
    public void endHere() {
        if (missingBytes() > 0 && receivedBytes > buffer.position() && buffer.position() > 0) {
            logPart();
            buffer.clear();
        }
        bodyBytes = receivedBytes;
    }

    /** Makes a message of the complete body, valid until this is closed. It refuses if the disk had no room for it. */
    public Message toMessage(Envelope envelope) {
        if (missingBytes() > 0) {
            throw new IllegalStateException("the body is incomplete");
        }
        if (metReserve) {
            throw Refusal.noSpace("the rest of this message");
        }
        return parts.isEmpty()
                ? Message.of(envelope, buffer.duplicate().flip())
                : new Message(envelope, bodyBytes, null, List.copyOf(parts));
    }

    /** Lets go of the parts, once the message has been published or given up. */
    @Override
    public void close() {
        bodies.unpin(parts);
        parts.clear();
        buffer = ByteBuffer.allocate(0);
        share.add(-reservedBytes);
        reservedBytes = 0;
    }

    /** A body that was admitted may be larger than all that is left. Waiting would keep its space, so it is given up. */
    private void logPart() {
        metReserve |= bodies.isInReserve();
        if (metReserve) {
            bodies.unpin(parts);
            parts.clear();
        } else {
            parts.add(bodies.logPart(buffer.flip()));
        }
    }

    private void makeRoom(int count) {
        if (buffer.remaining() < count) {
            int wanted = Math.max(2 * buffer.capacity(), buffer.position() + count);
            buffer = ByteBuffer.allocate(Math.min(wanted, Math.min(partBytes, bodyBytes)))
                    .put(buffer.flip());
        }
    }
}
