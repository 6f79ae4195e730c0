package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.ReplyCode;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.amqp.wire.WireReader.Bits;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.ReplyAddress;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.Connection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A channel's consumers, gets and acknowledgements. */
final class Consuming {
    /** The pseudo-queue of direct reply-to. */
    static final String REPLY_QUEUE = "amq.rabbitmq.reply-to";

    private final AmqpChannel channel;
    private final Leases leases;
    private final Map<String, Subscription> byTag = new HashMap<>();
    private int prefetch;
    private @Nullable ReplyAddress replyAddress;
    private @Nullable String replyTag;
    private boolean awaitingRoom;
    private boolean awaitingGet;

    Consuming(AmqpChannel channel) {
        this.channel = channel;
        this.leases = channel.leases;
    }

    @Nullable
    ReplyAddress replyAddress() {
        return replyAddress;
    }

    int prefetch() {
        return prefetch;
    }

    void qos(WireReader in) {
        int prefetchBytes = in.integer();
        if (prefetchBytes != 0) {
            throw new AmqpException(
                    ReplyCode.NOT_IMPLEMENTED, "prefetch_size!=0 (" + Integer.toUnsignedString(prefetchBytes) + ")");
        }
        int count = in.shortInt();
        if (in.lastBits().get(0)) {
            leases.setSharedPrefetch(count);
        } else {
            prefetch = count;
        }
        channel.reply(Methods.BASIC_QOS_OK);
    }

    void consume(WireReader in) {
        String queue = channel.declaring.queueName(in);
        String asked = in.shortString();
        Bits bits = in.bits();
        ConsumeOptions options = new ConsumeOptions(prefetch, bits.get(1), bits.get(2), in.lastTable());
        String tag = asked.isEmpty() ? channel.owner.protocol.engine.randomName("amq.ctag-") : asked;
        if (byTag.containsKey(tag) || tag.equals(replyTag)) {
            throw new AmqpException(ReplyCode.NOT_ALLOWED, "attempt to reuse consumer tag '" + tag + "'");
        }
        if (!queue.equals(REPLY_QUEUE)) {
            byTag.put(
                    tag,
                    channel.session
                            .queues()
                            .subscribe(leases, queue, options, new Receivers.Push(channel, queue, tag)));
        } else if (replyAddress != null) {
            throw Refusal.precondition("reply consumer already set");
        } else if (!options.autoAck()) {
            throw Refusal.precondition("reply consumer cannot acknowledge");
        } else {
            replyAddress = channel.session.openReplyAddress(ReplyAddress.PREFIX, new Receivers.Reply(channel, tag));
            replyTag = tag;
        }
        channel.reply(bits.get(3), Methods.BASIC_CONSUME_OK, out -> out.shortString(tag));
    }

    void cancel(WireReader in) {
        String tag = in.shortString();
        boolean noWait = in.lastBits().get(0);
        Subscription subscription = byTag.remove(tag);
        if (subscription != null) {
            subscription.cancel();
        } else if (tag.equals(replyTag)) {
            closeReplyAddress();
        }
        channel.reply(noWait, Methods.BASIC_CANCEL_OK, out -> out.shortString(tag));
    }

    /** A get that needs the disk holds up the connection's input, which keeps its answer in order. */
    void get(WireReader in) {
        String queue = channel.declaring.queueName(in);
        boolean autoAck = in.lastBits().get(0);
        Subscription get = Refusal.calling(
                "basic.get",
                () -> channel.session.queues().get(leases, queue, autoAck, new Receivers.Get(channel, queue)));
        if (get.isActive()) {
            awaitingGet = true;
            channel.owner.connection.pause(Connection.Pause.ANSWER);
        }
    }

    void settle(int method, WireReader in) {
        long tag = in.longInt();
        Bits bits = in.lastBits();
        boolean andEarlier = method != Methods.BASIC_REJECT && bits.get(0);
        Verdict verdict = Verdict.ACKNOWLEDGE;
        if (method == Methods.BASIC_REJECT) {
            verdict = bits.get(0) ? Verdict.FAIL : Verdict.REJECT;
        } else if (method != Methods.BASIC_ACK) {
            verdict = bits.get(1) ? Verdict.REQUEUE : Verdict.REJECT;
        }
        if (channel.transaction != null) {
            channel.transaction.settle(tag, andEarlier, verdict);
        } else {
            leases.settle(tag, andEarlier, verdict);
        }
    }

    void recover(int method, WireReader in) {
        if (!in.lastBits().get(0)) {
            throw new AmqpException(ReplyCode.NOT_IMPLEMENTED, "requeue=false");
        }
        leases.settle(0, true, Verdict.REQUEUE);
        channel.reply(method == Methods.BASIC_RECOVER_ASYNC, Methods.BASIC_RECOVER_OK);
    }

    /** Whether the connection can take a delivery. If not, the consumers are resumed when it can. */
    boolean hasRoom() {
        boolean hasRoom = channel.owner.connection.takesDeliveries();
        if (!hasRoom && !awaitingRoom) {
            awaitingRoom = true;
            channel.owner.awaitRoom(this);
        }
        return hasRoom;
    }

    void resume() {
        awaitingRoom = false;
        leases.resume();
    }

    /** Hears that the engine has ended a consumer. */
    void consumerEnded(String tag) {
        byTag.remove(tag);
        if (channel.owner.agreed.hearsCancels()) {
            channel.reply(
                    false, Methods.BASIC_CANCEL, out -> out.shortString(tag).flag(true));
        }
    }

    void getAnswered() {
        if (awaitingGet) {
            awaitingGet = false;
            channel.owner.connection.resume(Connection.Pause.ANSWER);
        }
    }

    /** Ends the consumers and gives back what they hold, as their client will settle nothing more. */
    void abandon() {
        closeReplyAddress();
        leases.close();
    }

    void release() {
        closeReplyAddress();
        getAnswered();
    }

    private void closeReplyAddress() {
        if (replyAddress != null) {
            replyAddress.close();
            replyAddress = null;
            replyTag = null;
        }
    }
}
