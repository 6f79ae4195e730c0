package dev.braidmq.engine.rig;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.message.Message;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Compares a delivered body with what was sent. One in parts is read as a protocol would, while the engine goes on. */
public final class BodyCheck {
    private final Object sent;
    private final ByteBuffer expected;
    private final Consumer<String> onUnreadable;
    private final BodyStream stream;
    private boolean done;

    /** Starts the check. The callback hears why a part cannot be read. */
    public BodyCheck(Engine engine, Message message, Consumer<String> onUnreadable) {
        this(engine, TestMessage.in(message.envelope()), message, onUnreadable);
    }

    /** Checks a message that has lost its envelope. */
    public BodyCheck(Engine engine, TestMessage sent, Message message, Consumer<String> onUnreadable) {
        this(engine, sent, sent.body(), message, onUnreadable);
    }

    /** Checks any kind of message against its body. */
    public BodyCheck(Engine engine, Object sent, ByteBuffer body, Message message, Consumer<String> onUnreadable) {
        this.sent = sent;
        this.expected = body;
        this.onUnreadable = onUnreadable;
        this.stream = message.body() == null ? engine.openBody(message, this::readOn) : null;
        if (stream == null) {
            compare(message.body(), true);
            done = true;
        }
    }

    public boolean isDone() {
        return done;
    }

    /** Reads the parts that are at hand. The others are read as they arrive. */
    public void readOn() {
        try {
            while (!done) {
                ByteBuffer part = stream.next(1000);
                if (part == null) {
                    return;
                }
                done = !stream.hasNext();
                compare(part, done);
            }
        } catch (IOException e) {
            done = true;
            onUnreadable.accept(e.getMessage());
        }
        if (stream != null) {
            stream.close();
        }
    }

    private void compare(ByteBuffer part, boolean isLast) {
        int count = isLast ? expected.remaining() : Math.min(part.remaining(), expected.remaining());
        if (!part.equals(expected.slice(expected.position(), count))) {
            throw new AssertionError("the body of " + sent + " is wrong from byte " + expected.position());
        }
        expected.position(expected.position() + count);
    }
}
