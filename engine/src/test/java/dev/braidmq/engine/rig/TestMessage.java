package dev.braidmq.engine.rig;

import dev.braidmq.engine.message.Envelope;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;

/** A test's message. Its properties spell it out and its body follows from its id, so any receiver can verify it. */
public record TestMessage(int id, int bodyBytes, int priority, boolean persistent, long ttlMillis, long delayMillis) {
    public static TestMessage of(int id, int bodyBytes) {
        return new TestMessage(id, bodyBytes, Envelope.NO_PRIORITY, true, Envelope.NO_TTL, 0);
    }

    public static TestMessage in(Envelope envelope) {
        ByteBuffer in = envelope.properties().duplicate();
        return new TestMessage(
                in.getInt(), in.getInt(), envelope.priority(), envelope.persistent(), in.getLong(), in.getLong());
    }

    public TestMessage delayedBy(long millis) {
        return new TestMessage(id, bodyBytes, priority, persistent, ttlMillis, millis);
    }

    public Envelope envelope(String exchange, String key) {
        ByteBuffer properties = ByteBuffer.allocate(24)
                .putInt(id)
                .putInt(bodyBytes)
                .putLong(ttlMillis)
                .putLong(delayMillis)
                .flip();
        return new Envelope(
                exchange,
                key,
                List.of(),
                List.of(),
                TestDialect.ID,
                properties,
                persistent,
                priority,
                ttlMillis,
                List.of());
    }

    public ByteBuffer body() {
        byte[] bytes = new byte[bodyBytes];
        new SplittableRandom(id).nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
