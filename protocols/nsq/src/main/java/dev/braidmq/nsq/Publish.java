package dev.braidmq.nsq;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.TopicBatch;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one PUB, DPUB or MPUB, taken as they arrive. None is visible until all have come.
 *
 * <pre>
 * PUB, DPUB  a message
 * MPUB       i32 size of the rest, which is only checked for its range; then a batch
 * batch      i32 count, then that many messages
 * message    i32 size, body
 * </pre>
 */
final class Publish implements AutoCloseable {
    private enum Step {
        OUTER_SIZE,
        COUNT,
        MESSAGES
    }

    private final Engine engine;
    private final NsqOptions options;
    private final Command command;
    private final TopicBatch batch;
    private Step step;
    private int count = 1;
    private int taken;
    private long takenBytes;
    private @Nullable Upload upload;

    Publish(NsqProtocol protocol, Command command, TopicBatch batch) {
        this.engine = protocol.engine;
        this.options = protocol.options;
        this.command = command;
        this.batch = batch;
        this.step = command == Command.MPUB ? Step.OUTER_SIZE : Step.MESSAGES;
    }

    /** Reads a batch that has no outer size, as HTTP sends it. */
    void skipOuterSize() {
        step = Step.COUNT;
    }

    int count() {
        return count;
    }

    /** Takes what it can of the input, and returns whether every message has now come. */
    boolean take(ByteBuf in) {
        if (step == Step.OUTER_SIZE && in.readableBytes() >= Integer.BYTES) {
            requireInRange(in.readInt(), options.maxBodyBytes(), NsqException.BAD_BODY, "body size");
            step = Step.COUNT;
        }
        if (step == Step.COUNT && in.readableBytes() >= Integer.BYTES) {
            count = requireInRange(in.readInt(), TopicBatch.MAX_MESSAGES, NsqException.BAD_BODY, "message count");
            step = Step.MESSAGES;
        }
        if (step != Step.MESSAGES || isWorthWaiting(in)) {
            return false;
        }
        while (taken < count && takeMessage(in)) {
            taken++;
        }
        if (taken < count) {
            batch.keep();
        }
        return taken == count;
    }

    void commit(long delayMillis) {
        batch.commit(delayMillis);
    }

    @Override
    public void close() {
        batch.close();
        if (upload != null) {
            upload.close();
        }
    }

    /** A small batch is left in the input until it is whole, which spares pinning its first messages. */
    private boolean isWorthWaiting(ByteBuf in) {
        if (upload != null) {
            return false;
        }
        long at = in.readerIndex();
        for (int i = taken; i < count && at - in.readerIndex() <= engine.maxWholeBodyBytes(); i++) {
            if (at + Integer.BYTES > in.writerIndex()) {
                return true;
            }
            at += Integer.BYTES + messageSize(in.getInt((int) at));
        }
        return at > in.writerIndex() && at - in.readerIndex() <= engine.maxWholeBodyBytes();
    }

    private boolean takeMessage(ByteBuf in) {
        if (upload == null) {
            if (in.readableBytes() < Integer.BYTES) {
                return false;
            }
            int size = messageSize(in.getInt(in.readerIndex()));
            boolean whole = size <= engine.maxWholeBodyBytes();
            if (whole && in.readableBytes() < Integer.BYTES + size) {
                return false;
            }
            takenBytes += size;
            if (takenBytes > options.maxBodyBytes()) {
                throw new NsqException(NsqException.BAD_BODY, command + " body too big > " + options.maxBodyBytes());
            }
            in.skipBytes(Integer.BYTES);
            if (whole) {
                batch.add(Message.of(NsqDialect.ENVELOPE, in.nioBuffer(in.readerIndex(), size)));
                in.skipBytes(size);
                return true;
            }
            upload = engine.upload(size);
        }
        return takePart(in, upload);
    }

    private boolean takePart(ByteBuf in, Upload arriving) {
        int size = Math.min(in.readableBytes(), arriving.missingBytes());
        arriving.append(in.nioBuffer(in.readerIndex(), size));
        in.skipBytes(size);
        if (arriving.missingBytes() > 0) {
            return false;
        }
        batch.add(arriving.toMessage(NsqDialect.ENVELOPE));
        arriving.close();
        upload = null;
        return true;
    }

    private int messageSize(int size) {
        return requireInRange(size, options.maxMessageBytes(), NsqException.BAD_MESSAGE, "message body size");
    }

    private int requireInRange(int value, int max, String code, String what) {
        if (value < 1 || value > max) {
            throw new NsqException(code, command + " invalid " + what + " " + value + "; it must be from 1 to " + max);
        }
        return value;
    }
}
