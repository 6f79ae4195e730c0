package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypeReader;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Text;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The message that a link is receiving. One that comes in one transfer is published from the socket's buffer, and a large one
 * goes to the log as it comes. It throws {@link InvalidInput}, and the engine's refusals.
 */
public final class IncomingMessage {
    private static final int MAX_ROUTING_KEY_BYTES = 255;
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0).asReadOnlyBuffer();

    private final Session session;
    private final Engine engine;
    private final MessageLimits limits;
    private final SectionCutter cutter = new SectionCutter(new Parts());
    private final SectionsBuilder builder = new SectionsBuilder();

    private long receivedBytes;
    private boolean isInLastTransfer;
    private Header header = Header.NONE;
    private Sections.Form form = Sections.Form.DATA;
    private @Nullable Sections sections;

    private int bodyBytes;

    /** The whole body, while that is one piece of the last transfer. */
    private ByteBuffer viewed = NO_BYTES;

    private @Nullable Upload upload;

    /** No body can be larger, going by what has come so far. */
    private int maxBodyBytes;

    public IncomingMessage(Session session, Engine engine, MessageLimits limits) {
        this.session = session;
        this.engine = engine;
        this.limits = limits;
    }

    /** Takes a transfer's payload, without consuming it. That of the last must stay valid until the message is published. */
    public void append(ByteBuffer payload, boolean last) {
        receivedBytes += payload.remaining();
        if (receivedBytes > limits.maxMessageBytes()) {
            throw new InvalidInput(
                    InvalidInput.MESSAGE_SIZE_EXCEEDED,
                    "message size (" + (last ? "" : "over ") + receivedBytes + " bytes) > maximum message size ("
                            + limits.maxMessageBytes() + " bytes)");
        }
        isInLastTransfer = last;
        maxBodyBytes = last ? (int) receivedBytes : limits.maxMessageBytes();
        cutter.append(payload);
        if (last) {
            cutter.finish();
            sections = builder.build(form);
        }
    }

    public @Nullable String to() {
        return whole().property(Field.TO).textOrNull();
    }

    public @Nullable String subject() {
        return whole().property(Field.SUBJECT).textOrNull();
    }

    /** Publishes the message, once its last transfer has come. A trace names the channel of its session. */
    public Publisher.Outcome publish(String exchange, String routingKey, int channel) {
        if (routingKey.length() > MAX_ROUTING_KEY_BYTES / 3 && Text.encode(routingKey).length > MAX_ROUTING_KEY_BYTES) {
            throw InvalidInput.invalidField("a routing key may have at most " + MAX_ROUTING_KEY_BYTES + " bytes");
        }
        requireSender(whole().property(Field.USER_ID));
        Encoded annotations = whole().annotations();
        boolean isAnnotated = annotations.count() > 0;
        Header known = isAnnotated ? header.orFrom(annotations) : header;
        long delayMillis = isAnnotated ? Annotations.delayMillis(annotations, engine.nowMillis()) : 0;
        Envelope envelope = new Envelope(
                exchange,
                routingKey,
                Annotations.copyKeys(annotations),
                List.of(),
                Amqp10Dialect.ID,
                whole().bytes(),
                Boolean.TRUE.equals(known.durable()),
                known.priority(),
                known.ttlMillis(),
                List.of());
        if (upload != null) {
            upload.endHere();
        }
        Message message = upload == null ? Message.of(envelope, viewed) : upload.toMessage(envelope);
        Firehose.Tracer tracer = engine.firehose().tracerOf(session.rights().vhost());
        if (tracer != null) {
            tracer.publishing(session.tracedAs(channel), message);
        }
        return session.publisher().publish(message, delayMillis);
    }

    /** Returns how much memory the unfinished message holds. */
    public int bufferedBytes() {
        return receivedBytes == 0
                ? 0
                : builder.sizeBytes() + cutter.bufferedBytes() + (upload == null ? 0 : upload.bufferedBytes());
    }

    /** Lets go of the message, whether it was published or not, and makes ready for the next. */
    public void reset() {
        cutter.reset();
        builder.reset();
        receivedBytes = 0;
        header = Header.NONE;
        sections = null;
        bodyBytes = 0;
        viewed = NO_BYTES;
        if (upload != null) {
            upload.close();
            upload = null;
        }
    }

    private Sections whole() {
        return Objects.requireNonNull(sections, "the message is incomplete");
    }

    private void requireSender(Encoded user) {
        if (!user.isNull() && !session.rights().maySendAs(user.text())) {
            throw new InvalidInput(
                    InvalidInput.UNAUTHORIZED_ACCESS,
                    "user_id property set to '" + user.text() + "' but authenticated user was '"
                            + session.rights().principal().name() + "'");
        }
    }

    private static void checkProperties(Encoded list) {
        Encoded value = null;
        for (int i = 0; i < Math.min(list.count(), Field.ALL.size()); i++) {
            value = value == null ? list.first() : value.next();
            Field.ALL.get(i).require(value.kind());
        }
    }

    private static void checkKeys(Section section, Encoded map) {
        map.forEach((key, value) -> {
            Kind kind = key.kind();
            if (!kind.isText() && (kind != Kind.ULONG || section == Section.APPLICATION_PROPERTIES)) {
                throw InvalidInput.undecodable(
                        "a key in a message's " + section.label() + " cannot be of type " + kind.label());
            }
        });
    }

    private final class Parts implements SectionCutter.Listener {
        @Override
        public void section(Section section, ByteBuffer whole) {
            // The section's own descriptor is no level of nesting.
            Encoded value = new TypeReader(whole, limits.maxDepth() + 1).next().undescribed();
            checkKeys(section, value);
            if (section == Section.HEADER) {
                header = Header.of(value);
            } else if (section == Section.FOOTER) {
                insert(whole);
            } else if (section != Section.DELIVERY_ANNOTATIONS) {
                if (section == Section.PROPERTIES) {
                    checkProperties(value);
                }
                requireRoom(whole.remaining());
                builder.out().raw(whole);
                builder.ended(section);
            }
        }

        @Override
        public void bodySection(Section section, Kind kind, ByteBuffer start) {
            if (kind == Kind.BINARY || kind.isText()) {
                form = section == Section.DATA ? Sections.Form.DATA : Sections.Form.PLAIN_VALUE;
                insert(start);
            } else {
                form = Sections.Form.ENCODED;
                copy(start.duplicate());
            }
        }

        @Override
        public void body(ByteBuffer bytes, int index, int count) {
            if (bodyBytes == 0 && isInLastTransfer && count <= engine.maxWholeBodyBytes()) {
                viewed = bytes.slice(index, count);
                bodyBytes = count;
            } else {
                copy(bytes.slice(index, count));
            }
        }

        private void copy(ByteBuffer piece) {
            if (upload == null) {
                upload = session.publisher().upload(maxBodyBytes);
                upload.append(viewed.duplicate());
            }
            bodyBytes += piece.remaining();
            upload.append(piece);
        }

        private void insert(ByteBuffer bytes) {
            requireRoom(Sections.INSERT_HEAD_BYTES + bytes.remaining());
            builder.insert(bodyBytes, bytes);
        }

        private void requireRoom(int moreBytes) {
            if (builder.sizeBytes() + moreBytes > MessageLimits.MAX_ENVELOPE_BYTES) {
                throw SectionCutter.tooLarge();
            }
        }
    }
}
