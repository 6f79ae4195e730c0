package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.backlog.OrderKey;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.partition.PartitionReader;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A topic, in a vhost of its own, that is widened and spread under a sender that picks partitions by key and is slow to
 * hear of new ones. Messages' ids rise, so every reader must get each key's in rising order. That needs no model: whatever
 * a crash leaves, a group must be left with an end of each key's messages, and every other reader with all of them.
 */
public final class OrderUse {
    public static final String VHOST = "order";
    private static final String TOPIC = "keyed";
    private static final Topics.Name CHANNEL = new Topics.Name("c", false);
    private static final List<String> GROUPS = List.of("g0", "g1");
    private static final int KEYS = 7;
    private static final int MAX_PARTITIONS = 12;
    private static final long ROUTE_MILLIS = 30_000;

    private final Client client;
    private final Session session;

    /** What each group has handled since the start or its last replay. */
    private final Map<String, List<Integer>> handled = new HashMap<>();

    private int routeCount;
    private long routeMillis;

    private OrderUse(Client client) {
        this.client = client;
        this.session = client.openVhost(VHOST);
    }

    static List<Operation> operations() {
        return List.of(operation(8, OrderUse::send), operation(5, OrderUse::consume), operation(2, OrderUse::disturb));
    }

    /** Reads all that is left, as each kind of reader. */
    static void audit(Client client) {
        if (client.engine.vhosts().names().contains(VHOST)) {
            of(client).readEverything();
            client.engine.vhosts().delete(VHOST, Actor.BROKER);
        }
    }

    private static Operation operation(int weight, Consumer<OrderUse> action) {
        return new Operation(weight, (client, model) -> {
            if (client.world.hasOrderedTopic && client.mayPublish()) {
                action.accept(of(client));
            }
        });
    }

    private static OrderUse of(Client client) {
        client.order = client.order != null ? client.order : new OrderUse(client);
        client.order.prepare();
        return client.order;
    }

    private void prepare() {
        var stream = Map.<String, Value>of("x-queue-type", new Value.Chars("stream"));
        session.topics().declare(TOPIC, new QueueSpec(true, false, false, stream));
        session.topics().createChannel(TOPIC, CHANNEL);
        GROUPS.forEach(group -> session.offsets().begin(new Offsets.Place(group, TOPIC, 0), 0));
    }

    private int count() {
        return session.partitions().shape(TOPIC).orElseThrow().partitions();
    }

    private void send() {
        if (routeCount == 0 || client.node.uptimeMillis() - routeMillis >= ROUTE_MILLIS || client.world.oneIn(8)) {
            routeCount = count();
            routeMillis = client.node.uptimeMillis();
        }
        TestMessage message = TestMessage.of(client.world.nextNumber(), 10);
        TopicBatch batch = session.batches().begin(TOPIC, 1);
        batch.add(message.envelope("", "k" + message.id() % KEYS), message.body());
        batch.commitTo(message.id() % KEYS % routeCount, 0);
    }

    private void consume() {
        String group = client.world.pick(GROUPS);
        List<Integer> ids = handled.computeIfAbsent(group, absent -> new ArrayList<>());
        consume(group, client.world.random.nextInt(count()), ids);
        byKey(group, ids);
    }

    /** Reads a few messages and commits them. Returns whether the group has come to the partition's end. */
    private boolean consume(String group, int partition, List<Integer> ids) {
        Offsets.Place place = new Offsets.Place(group, TOPIC, partition);
        long from = Math.max(0, session.offsets().committed(place));
        session.offsets().redirect(place, from);
        PartitionReader reader = session.partitions().reader(TOPIC, partition, group);
        reader.moveTo(from, PartitionReader.Progress.COMMITS);
        int limit = ids.size() + 3;
        try {
            long next = reader.read(from, new PartitionReader.Taker() {
                @Override
                public boolean mayWant(int keyHash) {
                    return true;
                }

                @Override
                public boolean offer(TopicMessage read) {
                    return ids.size() < limit
                            && ids.add(TestMessage.in(read.message().envelope()).id());
                }
            });
            session.offsets().commit(place, next);
            return next == reader.endOffset();
        } catch (IOException e) {
            client.unreadable(e.getMessage());
            return false;
        }
    }

    private void disturb() {
        String group = client.world.pick(GROUPS);
        int wider = client.world.oneIn(5) ? count() + 1 : count() * 2;
        try {
            if (client.world.oneIn(4)) {
                Address address = new Address(Address.Kind.GROUP, TOPIC, group, 0);
                long sinceMillis = client.node.nowMillis() - client.world.random.nextInt(5000);
                PartitionUse.when(
                        client, session.backlogs().replay(address, sinceMillis), count -> handled.remove(group));
            } else if (wider > MAX_PARTITIONS) {
                if (client.world.oneIn(10)) {
                    session.topics().delete(TOPIC);
                    routeCount = 0;
                }
            } else if (client.world.oneIn(2)) {
                session.partitions().declare(TOPIC, TopicShape.open(wider));
                client.world.coverage.hit("widened under a sender");
            } else {
                PartitionUse.when(
                        client,
                        session.backlogs().spread(TOPIC, group, wider, new OrderKey(Dialect.ROUTING_KEY, false)),
                        count -> client.world.coverage.hit("spread"));
            }
        } catch (Refusal refusal) {
            client.world.coverage.hit(refusal.text().contains("multiple") ? "widening refused" : "spread awaited");
        }
    }

    private void readEverything() {
        Leases leases = session.consumers().open((tag, timeoutMillis) -> {});
        Inbox streamed = new Inbox(client.engine);
        Inbox channel = new Inbox(client.engine);
        var first = Map.<String, Value>of("x-stream-offset", new Value.Chars("first"));
        session.queues().subscribe(leases, TOPIC, new ConsumeOptions(Leases.MAX_HELD, false, false, first), streamed);
        session.topics()
                .subscribe(leases, new Topics.Name(TOPIC, false), CHANNEL, 0, channel)
                .setWindow(Leases.MAX_HELD);
        client.node.run(0);
        leases.close();

        Map<Integer, List<Integer>> all = byKey("a stream consumer", streamed.ids);
        require(byKey("the channel", channel.ids).equals(all), "the channel should get %s", all);
        session.offsets().begin(new Offsets.Place("newcomer", TOPIC, 0), 0);
        require(drain("newcomer").equals(all), "a new group should get %s", all);
        for (String group : GROUPS) {
            drain(group).forEach((key, left) -> {
                List<Integer> ofKey = all.get(key);
                require(
                        left.equals(ofKey.subList(ofKey.size() - left.size(), ofKey.size())),
                        "%s was left with %s of %s",
                        group,
                        left,
                        ofKey);
            });
        }
    }

    /** It prefers the newest partitions, as would reorder most. */
    private Map<Integer, List<Integer>> drain(String group) {
        List<Integer> ids = new ArrayList<>();
        boolean atEnd = false;
        for (int idleRounds = 0; !atEnd; ) {
            int before = ids.size();
            atEnd = true;
            for (int partition = count() - 1; partition >= 0; partition--) {
                atEnd &= consume(group, partition, ids);
            }
            client.node.run(0);
            idleRounds = ids.size() == before ? idleRounds + 1 : 0;
            require(idleRounds < 20, "%s is stuck after %s", group, ids);
        }
        return byKey(group, ids);
    }

    /** Sorts what a reader got by key, and requires that each key's ids rise. */
    private static Map<Integer, List<Integer>> byKey(String reader, List<Integer> ids) {
        Map<Integer, List<Integer>> byKey = new TreeMap<>();
        for (int id : ids) {
            List<Integer> ofKey = byKey.computeIfAbsent(id % KEYS, absent -> new ArrayList<>());
            require(ofKey.isEmpty() || ofKey.get(ofKey.size() - 1) < id, "%s got %d after %s", reader, id, ofKey);
            ofKey.add(id);
        }
        return byKey;
    }
}
