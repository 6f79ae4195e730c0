package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Frames;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.engine.delivery.ChannelMode;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.publish.Transaction;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One channel: it passes each method to its family, runs transactions, and closes on an error. */
final class AmqpChannel {

    final Channels owner;
    final int number;
    final Session session;
    final Output output;
    final Firehose firehose;
    final Leases leases;
    final Declaring declaring;
    final Publishing publishing;
    final Consuming consuming;

    @Nullable
    Transaction transaction;

    /** Once set, nothing more is sent, and all input but the closing methods is ignored. */
    private boolean released;

    AmqpChannel(Channels owner, int number) {
        this.owner = owner;
        this.number = number;
        this.session = owner.session;
        this.output = owner.connection.output;
        this.firehose = owner.protocol.engine.firehose();
        this.leases = session.consumers().open(number, this::timedOut);
        this.declaring = new Declaring(this);
        this.publishing = new Publishing(this);
        this.consuming = new Consuming(this);
        leases.reportMode(this::mode);
    }

    void handle(int type, int method, WireReader in, boolean overtaking) {
        if (released) {
            handleWhileClosing(method);
            return;
        }
        int blamed = type == Frames.METHOD ? method : Methods.BASIC_PUBLISH;
        try {
            if (type != Frames.METHOD || (publishing.isMidMessage() && !overtaking)) {
                publishing.content(type, in);
            } else {
                dispatch(method, in);
            }
        } catch (Refusal refusal) {
            fail(AmqpException.of(refusal), blamed);
        } catch (AmqpException error) {
            fail(error, blamed);
        }
    }

    /** Answers a method, unless the client asked for no answer. */
    void reply(boolean noWait, int method, Consumer<WireWriter> arguments) {
        if (!noWait && !released) {
            publishing.sendConfirms();
            output.reply(number, method, arguments);
        }
    }

    void reply(boolean noWait, int method) {
        reply(noWait, method, arguments -> {});
    }

    void reply(int method) {
        reply(false, method);
    }

    /** Closes this channel, whatever the error's code. */
    void closeWith(AmqpException error, int blamed) {
        if (!released) {
            owner.connection.log.channelFailed(number, error.text());
            release();
            output.close(number, Methods.CHANNEL_CLOSE, error, blamed);
        }
    }

    /** Gives back all that the channel holds. What it has published is still confirmed. */
    void release() {
        if (!released) {
            released = true;
            publishing.release();
            if (transaction != null) {
                transaction.rollback();
            }
            consuming.release();
            leases.close();
        }
    }

    private void dispatch(int method, WireReader in) {
        switch (method) {
            case Methods.BASIC_PUBLISH -> publishing.begin(in);
            case Methods.CONFIRM_SELECT -> publishing.selectConfirms(in);

            case Methods.BASIC_ACK, Methods.BASIC_NACK, Methods.BASIC_REJECT -> consuming.settle(method, in);
            case Methods.BASIC_QOS -> consuming.qos(in);
            case Methods.BASIC_CONSUME -> consuming.consume(in);
            case Methods.BASIC_CANCEL -> consuming.cancel(in);
            case Methods.BASIC_GET -> consuming.get(in);
            case Methods.BASIC_RECOVER, Methods.BASIC_RECOVER_ASYNC -> consuming.recover(method, in);

            case Methods.EXCHANGE_DECLARE -> declaring.declareExchange(in);
            case Methods.EXCHANGE_DELETE -> declaring.deleteExchange(in);
            case Methods.EXCHANGE_BIND, Methods.EXCHANGE_UNBIND -> declaring.bindExchange(method, in);
            case Methods.QUEUE_DECLARE -> declaring.declareQueue(in);
            case Methods.QUEUE_BIND, Methods.QUEUE_UNBIND -> declaring.bindQueue(method, in);
            case Methods.QUEUE_PURGE -> declaring.purgeQueue(in);
            case Methods.QUEUE_DELETE -> declaring.deleteQueue(in);

            case Methods.TX_SELECT -> selectTransactions(in);
            case Methods.TX_COMMIT -> commit(in);
            case Methods.TX_ROLLBACK -> {
                in.requireEnd();
                requireTransaction().rollback();
                reply(Methods.TX_ROLLBACK_OK);
            }

            case Methods.CHANNEL_OPEN -> throw new AmqpException(ReplyCode.CHANNEL_ERROR, "second 'channel.open' seen");
            case Methods.CHANNEL_FLOW -> flow(in.lastBits().get(0));
            case Methods.CHANNEL_CLOSE -> {
                release();
                owner.forget(this);
                output.reply(number, Methods.CHANNEL_CLOSE_OK);
            }
            case Methods.ACCESS_REQUEST -> reply(false, Methods.ACCESS_REQUEST_OK, out -> out.shortInt(1));
            // Some clients answer the broker's cancel, although it asks for no answer.
            case Methods.BASIC_CANCEL_OK -> {}
            default -> throw new AmqpException(ReplyCode.COMMAND_INVALID, "unexpected " + Methods.show(method));
        }
    }

    /** When both sides close at once, each answers the other, and the number is free after the client's answer. */
    private void handleWhileClosing(int method) {
        if (method == Methods.CHANNEL_CLOSE) {
            output.reply(number, Methods.CHANNEL_CLOSE_OK);
        } else if (method == Methods.CHANNEL_CLOSE_OK) {
            owner.forget(this);
        }
    }

    private void fail(AmqpException error, int blamed) {
        if (!error.code().isSoft()) {
            throw error;
        }
        closeWith(error, blamed);
    }

    private void flow(boolean active) {
        if (!active) {
            throw new AmqpException(ReplyCode.NOT_IMPLEMENTED, "active=false");
        }
        reply(false, Methods.CHANNEL_FLOW_OK, out -> out.flag(true));
    }

    private void selectTransactions(WireReader in) {
        in.requireEnd();
        if (publishing.isConfirming()) {
            throw Refusal.precondition("cannot switch from confirm to tx mode");
        }
        if (transaction == null) {
            transaction = session.publisher().openTransaction(leases);
        }
        reply(Methods.TX_SELECT_OK);
    }

    private void commit(WireReader in) {
        in.requireEnd();
        if (!requireTransaction().commit(publishing::sendBack)) {
            throw Refusal.precondition("partial tx completion");
        }
        reply(Methods.TX_COMMIT_OK);
    }

    private Transaction requireTransaction() {
        if (transaction == null) {
            throw Refusal.precondition("channel is not transactional");
        }
        return transaction;
    }

    private ChannelMode mode() {
        return new ChannelMode(
                consuming.prefetch(),
                publishing.isConfirming(),
                publishing.unconfirmedCount(),
                transaction != null,
                transaction == null ? 0 : transaction.messageCount(),
                transaction == null ? 0 : transaction.verdictCount());
    }

    private void timedOut(long tag, long timeoutMillis) {
        closeWith(
                new AmqpException(
                        ReplyCode.PRECONDITION_FAILED,
                        "delivery acknowledgement on channel " + number + " timed out. Timeout value used: "
                                + timeoutMillis + " ms. Delivery tag: " + tag),
                Methods.NONE);
    }
}
