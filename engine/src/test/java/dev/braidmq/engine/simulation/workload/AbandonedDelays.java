package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;

/**
 * Delays that never come due, in a vhost of their own, whose exchange or topic is then deleted, purged or left to go by
 * itself. They share their buckets, and the check that space comes back passes only if all are swept.
 */
public final class AbandonedDelays {
    public static final String VHOST = "abandoned";
    private static final String NAME = "never";
    private static final Address EXCHANGE = Address.of(Address.Kind.EXCHANGE, NAME);

    /** Beyond any jumps of the clock in one run. */
    private static final long DELAY_MILLIS = 1L << 38;

    private AbandonedDelays() {}

    static List<Operation> operations() {
        return List.of(new Operation(4, (client, model) -> act(client)));
    }

    /** Deletes what is left of them, in some runs with their vhost. */
    static void audit(Client client) {
        if (!client.engine.vhosts().names().contains(VHOST)) {
            return;
        }
        if (client.world.awaitsCommits) {
            client.engine.vhosts().delete(VHOST, Actor.BROKER);
        } else {
            Session session = open(client);
            session.exchanges().delete(NAME, false);
            session.topics().delete(NAME);
            session.close();
        }
    }

    private static void act(Client client) {
        if (client.world.hasLinks || !client.mayPublish()) {
            return;
        }
        Session session = open(client);
        TestMessage message = TestMessage.of(client.world.nextNumber(), client.world.options.partBytes() / 2);
        switch (client.world.random.nextInt(12)) {
            case 0 -> session.exchanges().delete(NAME, false);
            case 1 -> session.topics().delete(NAME);
            case 2 -> purge(client, session);
            case 3 -> orphan(session);
            case 4, 5, 6 -> {
                try (TopicBatch batch = session.batches().begin(new Topics.Name(NAME, false))) {
                    batch.add(message.envelope("", ""), message.body());
                    batch.commit(DELAY_MILLIS);
                }
            }
            default -> {
                client.routing = true;
                session.publisher()
                        .publish(Message.of(message.delayedBy(DELAY_MILLIS).envelope(NAME, ""), message.body()));
                client.routing = false;
            }
        }
        session.close();
    }

    private static Session open(Client client) {
        Session session = client.openVhost(VHOST);
        Map<String, Value> fanout = Map.of(ExchangeType.DELAYED_TYPE, new Value.Chars("fanout"));
        session.exchanges().declare(NAME, new ExchangeSpec(ExchangeType.DELAYED, true, true, false, fanout));
        session.topics().create(new Topics.Name(NAME, false));
        return session;
    }

    private static void purge(Client client, Session session) {
        long count = session.exchanges().delayedCount(NAME);
        require(session.backlogs().purgeDelayed(EXCHANGE) == count, "a purge should drop %d delays", count);
        require(session.exchanges().delayedCount(NAME) == 0, "a purge leaves delays");
        if (count > 0) {
            client.world.coverage.hit("delays purged");
        }
    }

    /** The exchange goes with its last binding, and its messages stay. */
    private static void orphan(Session session) {
        session.queues().declare("bound", QueueSpec.PLAIN);
        session.exchanges().bind(NAME, Exchanges.Target.QUEUE, "bound", "", Map.of());
        session.queues().delete("bound", false, false);
    }
}
