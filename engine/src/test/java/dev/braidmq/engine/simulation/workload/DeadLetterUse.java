package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.catalog.UndeliverableView;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Dead letters whose target is narrow and often unbound, and whose sources are deleted under them, in a vhost of its own.
 * Each must come out of the target exactly once, whether it waited at its source or was redriven as undeliverable.
 */
public final class DeadLetterUse {
    public static final String VHOST = "dead-letters";

    private static final String TARGET = "narrow";
    private static final String REJECTING = "rejecting";
    private static final Value AT_LEAST_ONCE = new Value.Chars("at-least-once");

    /** Every message of the first two expires at once, so they can be deleted at any time. */
    private static final Map<String, Map<String, Value>> SOURCES = Map.of(
            "hasty",
            Map.of("x-message-ttl", new Value.Whole(0)),
            "patient",
            Map.of("x-message-ttl", new Value.Whole(0), "x-dead-letter-strategy", AT_LEAST_ONCE),
            REJECTING,
            Map.of("x-queue-type", new Value.Chars("quorum"), "x-dead-letter-strategy", AT_LEAST_ONCE));

    private static final List<String> SOURCE_NAMES =
            SOURCES.keySet().stream().sorted().toList();

    record Doomed(int id) implements Event {
        @Override
        public void applyTo(Model model) {
            model.doomed.add(id);
        }

        @Override
        public boolean isCompound() {
            return true;
        }
    }

    record Arrived(int id) implements Event {
        @Override
        public void applyTo(Model model) {
            require(model.doomed.remove(id), "dead letter %d is not among %s", id, model.doomed);
        }
    }

    record AllArrived() implements Event {
        @Override
        public void applyTo(Model model) {
            require(model.doomed.isEmpty(), "the dead letters %s are lost", model.doomed);
        }
    }

    private final Client client;
    private final Session session;
    private final Leases leases;
    private final List<Long> heldTags = new ArrayList<>();

    private boolean redriving;

    private DeadLetterUse(Client client) {
        this.client = client;
        this.session = client.openVhost(VHOST);
        this.leases = session.consumers().open((tag, timeoutMillis) -> {});
        declare(TARGET, Map.of("x-max-length", new Value.Whole(2), "x-overflow", new Value.Chars("reject-publish")));
        SOURCE_NAMES.forEach(this::declareSource);
    }

    static List<Operation> operations() {
        return List.of(
                operation(6, DeadLetterUse::publishOne),
                operation(4, DeadLetterUse::reject),
                operation(3, use -> use.session.queues().get(use.leases, TARGET, true, use.arrivals())),
                operation(1, use -> use.bind(!use.client.world.oneIn(3))),
                operation(1, DeadLetterUse::deleteSource),
                operation(1, DeadLetterUse::redrive));
    }

    /** Rejects what is left, gives all a way to the target, and takes everything out. */
    static void audit(Client client) {
        if (client.engine.vhosts().names().contains(VHOST)) {
            DeadLetterUse use = of(client);
            use.bind(true);
            use.session
                    .queues()
                    .subscribe(use.leases, TARGET, new ConsumeOptions(0, true, false, Map.of()), use.arrivals());
            use.session
                    .queues()
                    .subscribe(use.leases, REJECTING, new ConsumeOptions(0, false, false, Map.of()), use.holder());
            for (int rounds = 0; rounds < 2 || use.hasWorkLeft(); rounds++) {
                require(rounds < 1000, "dead letters are stuck: %s", use.undeliverable());
                use.rejectHeld();
                use.redrive();
                client.node.run(use.isWaiting() ? 500 : 0);
            }
            client.readBodies();
            client.node.run(0);
            client.engine.vhosts().delete(VHOST, Actor.BROKER);
        }
        client.note(new AllArrived());
    }

    /** One seed in three has them, since dead letters that wait keep a broker awake. */
    private static Operation operation(int weight, Consumer<DeadLetterUse> action) {
        return new Operation(weight, (client, model) -> {
            if (client.world.hasDeadLetterFaults && client.mayPublish()) {
                action.accept(of(client));
            }
        });
    }

    private static DeadLetterUse of(Client client) {
        client.deadLetters = client.deadLetters != null ? client.deadLetters : new DeadLetterUse(client);
        return client.deadLetters;
    }

    private void declare(String queue, Map<String, Value> arguments) {
        session.queues().declare(queue, new QueueSpec(true, false, false, arguments));
    }

    private void declareSource(String name) {
        Map<String, Value> arguments = new TreeMap<>(SOURCES.get(name));
        arguments.put("x-dead-letter-exchange", new Value.Chars("amq.fanout"));
        declare(name, arguments);
    }

    private void publishOne() {
        World world = client.world;
        int size = world.random.nextInt((world.oneIn(6) ? 3 : 1) * world.options.partBytes());
        TestMessage message = TestMessage.of(world.nextNumber(), size);
        try (Upload upload = client.engine.upload(size)) {
            upload.append(message.body());
            client.note(new Doomed(message.id()));
            session.publisher().publish(upload.toMessage(message.envelope("", world.pick(SOURCE_NAMES))));
        }
    }

    private void reject() {
        session.queues().get(leases, REJECTING, false, holder());
        rejectHeld();
    }

    private void rejectHeld() {
        List<Long> tags = List.copyOf(heldTags);
        heldTags.clear();
        tags.forEach(tag -> leases.settle(tag, false, Verdict.REJECT));
    }

    private void bind(boolean bound) {
        if (bound) {
            session.exchanges().bind("amq.fanout", Exchanges.Target.QUEUE, TARGET, "", Map.of());
        } else {
            session.exchanges().unbind("amq.fanout", Exchanges.Target.QUEUE, TARGET, "", Map.of());
        }
    }

    /** The rejections come just before the deletion, with no chance to be sent in between. */
    private void deleteSource() {
        String name = client.world.pick(SOURCE_NAMES);
        if (!name.equals(REJECTING) || session.queues().check(name).messages() == 0) {
            if (isWaiting()) {
                client.world.coverage.hit("deletion while dead letters wait");
            }
            rejectHeld();
            session.queues().delete(name, false, false);
            declareSource(name);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void redrive() {
        if (!redriving) {
            redriving = true;
            session.backlogs()
                    .redrive(Address.parse("undeliverable"), Selection.ALL, null, Long.MAX_VALUE, null)
                    .whenComplete((page, failure) -> {
                        redriving = false;
                        if (failure == null && page.moved() > 0) {
                            client.world.coverage.hit("undeliverable redriven");
                        }
                    });
        }
    }

    private boolean hasWorkLeft() {
        return !heldTags.isEmpty() || isWaiting() || undeliverable().count() > 0;
    }

    private boolean isWaiting() {
        return !client.engine.catalog().waitingDeadLetters(List.of(VHOST)).isEmpty();
    }

    private UndeliverableView undeliverable() {
        return client.engine.catalog().undeliverable(VHOST, "all");
    }

    private Receiver holder() {
        return new Receiver(client, (delivery, tag) -> heldTags.add(tag), () -> {});
    }

    private Receiver arrivals() {
        return new Receiver(
                client,
                (delivery, tag) -> client.note(new Arrived(
                        TestMessage.in(delivery.message().envelope()).id())),
                () -> {});
    }
}
