package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Outbox.Timing;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A channel's publishes: it assembles each from its frames, and answers with returns and confirms.
 *
 * <p>Commits come in order, so confirms need no list. One frame at the end of a turn confirms all of the turn's
 * publishes, and the outbox holds it until they are committed.
 */
final class Publishing {
    private static final int MAX_REMEMBERED_BYTES = 256;

    private final AmqpChannel channel;
    private final Engine engine;
    private final AmqpOptions options;

    private boolean midMessage;
    private String exchange = "";
    private String routingKey = "";
    private boolean mandatory;
    private @Nullable Envelope envelope;
    private int bodyBytes;
    private @Nullable Upload upload;
    private int assemblingBytes;

    /** That of an earlier message. */
    private @Nullable Envelope checked;

    private boolean confirming;
    private long published;
    private long confirmed;

    Publishing(AmqpChannel channel) {
        this.channel = channel;
        this.engine = channel.owner.protocol.engine;
        this.options = channel.owner.protocol.options;
    }

    boolean isMidMessage() {
        return midMessage;
    }

    boolean isConfirming() {
        return confirming;
    }

    /** Leaves out the confirms that only wait for their commit, since whoever asks waits for that too. */
    long unconfirmedCount() {
        return published - confirmed;
    }

    void selectConfirms(WireReader in) {
        if (channel.transaction != null) {
            throw Refusal.precondition("cannot switch from tx to confirm mode");
        }
        confirming = true;
        channel.reply(in.lastBits().get(0), Methods.CONFIRM_SELECT_OK);
    }

    void begin(WireReader in) {
        in.shortInt();
        exchange = in.shortString(exchange);
        routingKey = in.shortString(routingKey);
        WireReader.Bits bits = in.lastBits();
        if (bits.get(1)) {
            throw new AmqpException(ReplyCode.NOT_IMPLEMENTED, "immediate=true");
        }
        mandatory = bits.get(0);
        midMessage = true;
    }

    /** Takes a content frame, or any frame that comes where one is due. */
    void content(int type, WireReader in) {
        if (!midMessage) {
            throw new AmqpException(
                    ReplyCode.UNEXPECTED_FRAME, "expected method frame, got non method frame instead", Methods.NONE);
        }
        if (envelope == null && type == Frames.HEADER) {
            header(in);
        } else if (envelope != null && type == Frames.BODY) {
            body(envelope, in.view());
        } else {
            throw unexpected("expected content " + (envelope == null ? "header" : "body") + " for class 60");
        }
    }

    void sendConfirms() {
        if (confirmed < published) {
            channel.output.confirm(channel.number, Methods.BASIC_ACK, published, published - confirmed > 1);
            confirmed = published;
        }
    }

    /** Returns a mandatory message that no binding matched. */
    void sendBack(Message message) {
        channel.owner.session.traffic().countReturned();
        Envelope sent = message.envelope();
        WireWriter out = channel.output
                .beginContent(channel.number, Methods.BASIC_RETURN)
                .shortInt(ReplyCode.NO_ROUTE.number())
                .shortString(ReplyCode.NO_ROUTE.name())
                .shortString(sent.exchange())
                .shortString(sent.routingKey());
        channel.output.endContent(out, channel.number, message, sent.properties(), Timing.AT_ONCE);
    }

    void release() {
        sendConfirms();
        endMessage();
    }

    private void header(WireReader in) {
        if (in.shortInt() != Methods.BASIC_CLASS || in.shortInt() != 0) {
            throw unexpected("expected content header for class 60, with a weight of 0");
        }
        long size = in.longInt();
        if (size < 0 || size > options.maxMessageBytes()) {
            throw Refusal.precondition("message size " + Long.toUnsignedString(size)
                    + " is larger than configured max size " + options.maxMessageBytes());
        }
        bodyBytes = (int) size;
        envelope = envelopeOf(in);
        if (bodyBytes == 0) {
            publish(Message.of(envelope, ByteBuffer.allocate(0)));
        } else {
            setAssembling(envelope.properties().remaining());
        }
    }

    /** Many publishers give every message the same properties, which then need no second look. */
    private Envelope envelopeOf(WireReader in) {
        if (checked != null && in.restEquals(checked.properties())) {
            checked = checked.withRoute(exchange, routingKey);
            return checked;
        }
        ByteBuffer bytes = ByteBuffer.wrap(in.copy());
        Properties properties;
        Envelope made;
        try {
            properties = new Properties(bytes, options.maxTableDepth());
            made = IncomingProperties.envelopeOf(
                    exchange, routingKey, properties, channel.session, channel.consuming.replyAddress());
        } catch (AmqpException error) {
            throw error.inProperties();
        }
        boolean isReusable = bytes.remaining() <= MAX_REMEMBERED_BYTES
                && IncomingProperties.meanTheSameEachTime(properties)
                && made.properties().equals(bytes);
        checked = isReusable ? made : null;
        return made;
    }

    private void body(Envelope of, ByteBuffer bytes) {
        if (upload == null && bytes.remaining() == bodyBytes && bodyBytes <= engine.maxWholeBodyBytes()) {
            publish(Message.of(of, bytes));
            return;
        }
        if (upload == null) {
            upload = channel.session.publisher().upload(bodyBytes);
        }
        if (bytes.remaining() > upload.missingBytes()) {
            throw unexpected("the body is longer than its header said");
        }
        upload.append(bytes);
        if (upload.missingBytes() == 0) {
            publish(upload.toMessage(of));
        } else {
            setAssembling(of.properties().remaining() + upload.bufferedBytes());
        }
    }

    private void publish(Message message) {
        Firehose.Tracer tracer =
                channel.firehose.tracerOf(channel.session.rights().vhost());
        if (tracer != null) {
            tracer.publishing(channel.session.tracedAs(channel.number), message);
        }
        if (channel.transaction != null) {
            channel.transaction.publish(message, mandatory);
        } else {
            Publisher.Outcome outcome = channel.session.publisher().publish(message);
            // Deliveries happen within the call, and one that fails can close this very channel.
            if (midMessage) {
                answer(message, outcome);
            }
        }
        endMessage();
    }

    private void answer(Message message, Publisher.Outcome outcome) {
        if (outcome == Publisher.Outcome.UNROUTED && mandatory) {
            sendBack(message);
        }
        if (confirming && (outcome == Publisher.Outcome.REJECTED || outcome == Publisher.Outcome.DUPLICATE)) {
            sendConfirms();
            confirmed = ++published;
            channel.output.confirm(channel.number, Methods.BASIC_NACK, published, false);
        } else if (confirming && published++ == confirmed) {
            channel.owner.oweConfirms(this);
        }
    }

    private void endMessage() {
        midMessage = false;
        envelope = null;
        setAssembling(0);
        if (upload != null) {
            upload.close();
            upload = null;
        }
    }

    private void setAssembling(int bytes) {
        int before = assemblingBytes;
        if (bytes != before) {
            assemblingBytes = bytes;
            channel.owner.resizeUnfinished(before, bytes);
        }
    }

    private static AmqpException unexpected(String explanation) {
        return new AmqpException(ReplyCode.UNEXPECTED_FRAME, explanation, Methods.BASIC_PUBLISH);
    }
}
