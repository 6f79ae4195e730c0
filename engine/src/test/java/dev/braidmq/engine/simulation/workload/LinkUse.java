package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.rig.BodyCheck;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;

/**
 * A chain of links through every kind of end, in a vhost of its own. What goes in at the exchange must come out of the last
 * queue once and in order, wherever a crash finds it. That queue retains what it finishes, and is replayed. A list keeps
 * only bodies, so a message here is known by its size.
 */
public final class LinkUse implements Consumer {
    public static final String VHOST = "links";

    private static final String OUT = "out";
    private static final List<String> CHAIN = List.of(
            "exchange:amq.fanout",
            "topic:relay",
            "list:jobs",
            "list@3:more",
            "queue:narrow",
            "exchange:amq.direct",
            "queue:" + OUT);

    record Entered(int size) implements Event {
        @Override
        public void applyTo(Model model) {
            model.chain.sizes.add(size);
        }

        @Override
        public boolean isCompound() {
            return true;
        }
    }

    record Emerged(int size) implements Event {
        @Override
        public void applyTo(Model model) {
            List<Integer> due = model.chain.sizes.subList(model.chain.emerged++, model.chain.sizes.size());
            require(!due.isEmpty() && due.get(0) == size, "the links gave %d where %s are due", size, due);
        }
    }

    record Replayed(long count) implements Event {
        @Override
        public void applyTo(Model model) {
            require(count == model.chain.emerged, "%d were replayed of %d", count, model.chain.emerged);
            model.chain.emerged = 0;
        }
    }

    record ChainRanDry() implements Event {
        @Override
        public void applyTo(Model model) {
            require(
                    model.chain.emerged == model.chain.sizes.size(),
                    "the links gave %d of %s",
                    model.chain.emerged,
                    model.chain.sizes);
        }
    }

    private final Client client;
    private final Session session;
    private final Leases leases;

    /** Whether a get or a replay awaits its answer. */
    private boolean busy;

    private LinkUse(Client client) {
        this.client = client;
        this.session = client.openVhost(VHOST);
        this.leases = session.consumers().open((tag, timeoutMillis) -> {});
        declare("narrow", Map.of("x-max-length", new Value.Whole(2)));
        declare(OUT, Map.of("x-retention", new Value.Chars("100000Y")));
        for (int i = 1; i < CHAIN.size(); i++) {
            session.links()
                    .add(new LinkSpec(Address.parse(CHAIN.get(i - 1)), Address.parse(CHAIN.get(i)), "k", Side.LEFT));
        }
        LinkedJobs.link(session);
    }

    static List<Operation> operations() {
        return List.of(operation(3, LinkUse::publishOne), operation(2, LinkUse::get), operation(1, LinkUse::disturb));
    }

    /** Lets the links finish, and then takes everything out. */
    static void audit(Client client) {
        if (client.engine.vhosts().names().contains(VHOST)) {
            LinkUse use = of(client);
            use.session.queues().setPaused("narrow", false);
            use.session.queues().subscribe(use.leases, OUT, new ConsumeOptions(0, true, false, Map.of()), use);
            for (int seconds = 0;
                    seconds == 0 || use.session.links().list().stream().anyMatch(link -> link.waiting() > 0);
                    seconds++) {
                require(
                        seconds < 60,
                        "the links are stuck: %s",
                        use.session.links().list());
                client.node.run(1000);
            }
            client.readBodies();
            client.node.run(0);
            LinkedJobs.audit(client, use.session.keys());
            client.engine.vhosts().delete(VHOST, Actor.BROKER);
            // A vhost of this size goes in slices, and its keys last.
            client.node.run(0);
        }
        client.note(new ChainRanDry());
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        int size = delivery.message().bodyBytes();
        busy = false;
        client.note(new Emerged(size));
        client.bodies.add(
                new BodyCheck(client.engine, TestMessage.of(size, size), delivery.message(), client::unreadable));
    }

    @Override
    public void ended() {
        busy = false;
    }

    @Override
    public void refused(Refusal refusal) {
        throw refusal;
    }

    @Override
    public void failed(String reason) {
        busy = false;
        client.unreadable(reason);
    }

    /** One seed in three has links, since they keep a broker awake. */
    private static Operation operation(int weight, java.util.function.Consumer<LinkUse> action) {
        return new Operation(weight, (client, model) -> {
            if (client.world.hasLinks && client.mayPublish()) {
                action.accept(of(client));
            }
        });
    }

    private static LinkUse of(Client client) {
        client.links = client.links != null ? client.links : new LinkUse(client);
        return client.links;
    }

    private void declare(String queue, Map<String, Value> arguments) {
        session.queues().declare(queue, new QueueSpec(true, false, false, arguments));
    }

    private void publishOne() {
        int size = client.world.random.nextInt((client.world.oneIn(6) ? 3 : 1) * client.world.options.partBytes());
        TestMessage message = TestMessage.of(size, size);
        try (Upload upload = client.engine.upload(size)) {
            upload.append(message.body());
            client.note(new Entered(size));
            session.publisher().publish(upload.toMessage(message.envelope("amq.fanout", "")));
        }
    }

    private void get() {
        if (!busy) {
            busy = true;
            session.queues().get(leases, OUT, true, this);
        }
    }

    /** Pausing the narrow queue stalls the links before it, so that the lists grow long. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void disturb() {
        if (busy || !client.world.oneIn(4)) {
            session.queues().setPaused("narrow", !client.world.oneIn(3));
            return;
        }
        busy = true;
        session.backlogs().replay(Address.parse("queue:" + OUT), 0).whenComplete((count, failure) -> {
            busy = false;
            if (failure == null) {
                client.note(new Replayed(count));
            }
        });
    }
}
