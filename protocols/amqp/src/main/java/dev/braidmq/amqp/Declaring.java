package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.AmqpException;
import dev.braidmq.amqp.wire.Methods;
import dev.braidmq.amqp.wire.WireReader;
import dev.braidmq.amqp.wire.WireReader.Bits;
import dev.braidmq.engine.delivery.ReplyAddress;
import dev.braidmq.engine.queue.QueueStatus;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.net.Connection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A channel's methods of the exchange and queue classes. Each begins with a ticket that nobody uses any more. */
final class Declaring {
    private final AmqpChannel channel;
    private final Exchanges exchanges;
    private final Queues queues;
    private @Nullable String lastDeclared;

    Declaring(AmqpChannel channel) {
        this.channel = channel;
        this.exchanges = channel.session.exchanges();
        this.queues = channel.session.queues();
    }

    /** Reads the ticket and a queue's name, where an empty one means the last that this channel declared. */
    String queueName(WireReader in) {
        return orLastDeclared(firstName(in));
    }

    void declareExchange(WireReader in) {
        String name = firstName(in);
        String label = in.shortString();
        Bits bits = in.bits();
        Map<String, Value> arguments = in.lastTable();
        ExchangeType type = ExchangeType.labelled(label);
        if (bits.get(0)) {
            exchanges.check(name);
        } else if (type == null) {
            throw Refusal.precondition("unknown exchange type '" + label + "'");
        } else {
            exchanges.declare(name, new ExchangeSpec(type, bits.get(1), bits.get(2), bits.get(3), arguments));
        }
        channel.reply(bits.get(4), Methods.EXCHANGE_DECLARE_OK);
    }

    void deleteExchange(WireReader in) {
        String name = firstName(in);
        Bits bits = in.lastBits();
        exchanges.delete(name, bits.get(0));
        channel.reply(bits.get(1), Methods.EXCHANGE_DELETE_OK);
    }

    void bindExchange(int method, WireReader in) {
        String destination = firstName(in);
        String source = in.name();
        String key = in.shortString();
        boolean noWait = in.bits().get(0);
        if (method == Methods.EXCHANGE_BIND) {
            exchanges.bind(source, Exchanges.Target.EXCHANGE, destination, key, in.lastTable());
            channel.reply(noWait, Methods.EXCHANGE_BIND_OK);
        } else {
            exchanges.unbind(source, Exchanges.Target.EXCHANGE, destination, key, in.lastTable());
            channel.reply(noWait, Methods.EXCHANGE_UNBIND_OK);
        }
    }

    void declareQueue(WireReader in) {
        String name = firstName(in);
        Bits bits = in.bits();
        Map<String, Value> arguments = in.lastTable();
        QueueStatus status;
        if (name.equals(Consuming.REPLY_QUEUE)) {
            status = new QueueStatus(name, 0, 1);
        } else if (bits.get(0) || name.startsWith(ReplyAddress.PREFIX)) {
            status = queues.check(name);
        } else {
            status = queues.declare(name, new QueueSpec(bits.get(1), bits.get(2), bits.get(3), arguments));
        }
        lastDeclared = status.name();
        channel.reply(
                bits.get(4),
                Methods.QUEUE_DECLARE_OK,
                out -> out.shortString(status.name()).count(status.messages()).count(status.consumers()));
    }

    void bindQueue(int method, WireReader in) {
        String named = firstName(in);
        String queue = orLastDeclared(named);
        String source = in.name();
        String givenKey = in.shortString();
        String key = named.isEmpty() && givenKey.isEmpty() ? queue : givenKey;
        if (method == Methods.QUEUE_BIND) {
            boolean noWait = in.bits().get(0);
            exchanges.bind(source, Exchanges.Target.QUEUE, queue, key, in.lastTable());
            channel.reply(noWait, Methods.QUEUE_BIND_OK);
        } else {
            exchanges.unbind(source, Exchanges.Target.QUEUE, queue, key, in.lastTable());
            channel.reply(Methods.QUEUE_UNBIND_OK);
        }
    }

    /** A purge that has to wait holds up the connection's input, so it takes nothing that was published after it. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback answers the client.
    void purgeQueue(WireReader in) {
        String name = queueName(in);
        boolean noWait = in.lastBits().get(0);
        CompletableFuture<Void> prepared = queues.prepareToPurge(name);
        if (prepared.isDone()) {
            purge(name, noWait);
            return;
        }
        channel.owner.connection.pause(Connection.Pause.ANSWER);
        prepared.thenRun(() -> {
            channel.owner.connection.resume(Connection.Pause.ANSWER);
            try {
                purge(name, noWait);
            } catch (Refusal refusal) {
                channel.closeWith(AmqpException.of(refusal), Methods.QUEUE_PURGE);
            }
        });
    }

    void deleteQueue(WireReader in) {
        String name = queueName(in);
        Bits bits = in.lastBits();
        long count = queues.delete(name, bits.get(0), bits.get(1));
        channel.reply(bits.get(2), Methods.QUEUE_DELETE_OK, out -> out.count(count));
    }

    private void purge(String name, boolean noWait) {
        long count = Refusal.calling("queue.purge", () -> queues.purge(name));
        channel.reply(noWait, Methods.QUEUE_PURGE_OK, out -> out.count(count));
    }

    private static String firstName(WireReader in) {
        in.shortInt();
        return in.name();
    }

    private String orLastDeclared(String name) {
        if (!name.isEmpty()) {
            return name;
        }
        if (lastDeclared == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no previously declared queue");
        }
        return lastDeclared;
    }
}
