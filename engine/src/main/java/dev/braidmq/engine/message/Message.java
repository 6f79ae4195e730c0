package dev.braidmq.engine.message;

import dev.braidmq.engine.value.Value;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An envelope and a body. The buffers may be views of a socket's input or of the log, so a message is valid only
 * during the call that it is passed to. Several consumers may get the same buffers, so nobody moves their positions.
 */
public final class Message {
    /** A message that dies again and again must not outgrow a frame of AMQP 0-9-1. */
    private static final int MAX_AMENDED_PROPERTY_BYTES = 96 << 10;

    private final Envelope envelope;
    private final int bodyBytes;
    private final @Nullable ByteBuffer body;
    private final List<BlobRef> parts;

    private Dialect origin = PlainDialect.INSTANCE;

    /** Makes a message whose body the given blobs hold, unless there are none. */
    Message(Envelope envelope, int bodyBytes, @Nullable ByteBuffer body, List<BlobRef> parts) {
        this.envelope = envelope;
        this.bodyBytes = bodyBytes;
        this.body = body;
        this.parts = parts;
    }

    /**
     * Makes a message of a body that is at hand whole. To be published, it must fit {@code Engine.maxWholeBodyBytes}.
     */
    public static Message of(Envelope envelope, ByteBuffer body) {
        return new Message(envelope, body.remaining(), body, List.of());
    }

    /** Makes a message that is a body and nothing else, as the item of a list is. */
    public static Message plain(int bodyBytes, @Nullable ByteBuffer body, List<BlobRef> parts) {
        return new Message(PlainDialect.ENVELOPE, bodyBytes, body, parts);
    }

    /** Returns what reads the properties of a message that the engine delivers. */
    public Dialect origin() {
        return origin;
    }

    public Envelope envelope() {
        return envelope;
    }

    public int bodyBytes() {
        return bodyBytes;
    }

    /** Returns the body, or null if it has to be read piece by piece with {@code Engine.openBody}. */
    public @Nullable ByteBuffer body() {
        return body;
    }

    /** Whether {@code Engine.openBody} can read the body, even if it is also at hand. */
    public boolean isLogged() {
        return !parts.isEmpty();
    }

    /** Returns the blobs that hold the body, or none if it has not been logged yet. */
    public List<BlobRef> parts() {
        return parts;
    }

    /** Returns this message, knowing that its body is in the log now that it has the given entry. */
    public Message loggedAs(Entry entry) {
        return parts.isEmpty() ? new Message(envelope, bodyBytes, body, List.of(entry.blob())) : this;
    }

    /** Returns a logged message that outlives the current call, for as long as its blobs are kept. */
    public Message detached() {
        return new Message(envelope.detached(), bodyBytes, null, parts);
    }

    Message from(Dialect dialect) {
        origin = dialect;
        return this;
    }

    public Message withBody(ByteBuffer atHand) {
        return new Message(envelope, bodyBytes, atHand, parts);
    }

    /** Returns a message that has this one's envelope and another size, and no body to read. */
    public Message sizedAs(int otherBodyBytes) {
        return new Message(envelope, otherBodyBytes, null, List.of());
    }

    /** Returns a message that the engine delivers with some headers set, if its protocol can do that and they fit. */
    public Message withHeaders(Map<String, Value> set) {
        if (set.isEmpty()) {
            return this;
        }
        Envelope amended = origin.withHeaders(envelope, set);
        return amended.properties().remaining() > MAX_AMENDED_PROPERTY_BYTES
                ? this
                : withEnvelope(amended).from(origin);
    }

    public Message withEnvelope(Envelope other) {
        return new Message(other, bodyBytes, body, parts);
    }
}
