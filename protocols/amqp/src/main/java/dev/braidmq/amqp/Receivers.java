package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.value.RecentText;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.net.Outbox.Timing;
import java.nio.ByteBuffer;

/** The three ways in which a channel receives messages from the engine. */
final class Receivers {
    private Receivers() {}

    private abstract static class Receiver implements Consumer {
        final AmqpChannel channel;
        private final String queue;
        private final int request;
        private final RecentText exchange = new RecentText();
        private final RecentText routingKey = new RecentText();

        Receiver(AmqpChannel channel, String queue, int request) {
            this.queue = queue;
            this.channel = channel;
            this.request = request;
        }

        @Override
        public boolean hasRoom() {
            return channel.consuming.hasRoom();
        }

        @Override
        public void refused(Refusal refusal) {
            channel.closeWith(AmqpException.of(refusal), request);
        }

        /** Only the channel closes, so that one damaged queue leaves the client's others alone. */
        @Override
        public void failed(String reason) {
            channel.closeWith(new AmqpException(ReplyCode.INTERNAL_ERROR, reason), request);
        }

        WireWriter begin(int method) {
            return channel.output.beginContent(channel.number, method);
        }

        void end(WireWriter out, Delivery delivery, ByteBuffer properties) {
            Timing timing = delivery.waitsForCommit() ? Timing.AFTER_COMMIT : Timing.AT_ONCE;
            Message message = delivery.message();
            Dialect.Wrapping wrapping = message.origin().wrapping(message.envelope());
            if (wrapping == null) {
                channel.output.endContent(out, channel.number, message, properties, timing);
            } else {
                ByteBuffer typed = Properties.stored(properties)
                        .with(Property.TYPE, wrapping.type())
                        .bytes();
                channel.output.endWrappedContent(out, channel.number, message, typed, wrapping, timing);
            }
            Firehose.Tracer tracer =
                    channel.firehose.tracerOf(channel.session.rights().vhost());
            if (tracer != null) {
                tracer.delivered(channel.session.tracedAs(channel.number), queue, delivery);
            }
        }

        WireWriter describe(WireWriter out, Delivery delivery, long tag) {
            Message message = delivery.message();
            return out.longInt(tag)
                    .flag(delivery.redelivered())
                    .shortString(exchange.encode(message.envelope().exchange()))
                    .shortString(routingKey.encode(ForeignProperties.routingKeyOf(message.envelope())));
        }
    }

    /** A consumer of a queue or stream. */
    static class Push extends Receiver {
        private final String consumerTag;
        private final byte[] encodedTag;

        Push(AmqpChannel channel, String queue, String consumerTag) {
            super(channel, queue, Methods.BASIC_CONSUME);
            this.consumerTag = consumerTag;
            this.encodedTag = Text.encode(consumerTag);
        }

        @Override
        public String tag() {
            return consumerTag;
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            ByteBuffer properties = OutgoingProperties.of(delivery);
            WireWriter out = begin(Methods.BASIC_DELIVER).shortString(encodedTag);
            end(describe(out, delivery, tag), delivery, properties);
        }

        @Override
        public boolean hearsOfCancel() {
            return channel.owner.agreed.hearsCancels();
        }

        @Override
        public void timedOut(long timeoutMillis) {
            channel.owner.connection.log.consumerTimedOut(channel.number, consumerTag, timeoutMillis);
            ended();
        }

        @Override
        public void ended() {
            channel.consuming.consumerEnded(consumerTag);
        }
    }

    /** The consumer of direct reply-to. A reply that finds no room is refused, so it is allowed more than others. */
    static final class Reply extends Push {
        Reply(AmqpChannel channel, String consumerTag) {
            super(channel, Consuming.REPLY_QUEUE, consumerTag);
        }

        @Override
        public boolean hasRoom() {
            return !channel.owner.connection.hasHungUp()
                    && !channel.owner.connection.outbox().isOverfull();
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            super.deliver(delivery, channel.leases.nextTag());
        }
    }

    /** One {@code basic.get}. */
    static final class Get extends Receiver {
        Get(AmqpChannel channel, String queue) {
            super(channel, queue, Methods.BASIC_GET);
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            ByteBuffer properties = OutgoingProperties.of(delivery);
            WireWriter out = describe(begin(Methods.BASIC_GET_OK), delivery, tag);
            end(out.count(delivery.stillReady()), delivery, properties);
            channel.consuming.getAnswered();
        }

        @Override
        public void ended() {
            channel.reply(false, Methods.BASIC_GET_EMPTY, out -> out.shortString(""));
            channel.consuming.getAnswered();
        }
    }
}
