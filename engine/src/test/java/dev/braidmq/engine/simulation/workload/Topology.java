package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.model.QueueModel;
import dev.braidmq.engine.simulation.model.TopicModel;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;

/**
 * Declaring, binding, counting, purging and deleting.
 *
 * <p>The dead-letter exchange and the delayed one match by headers, and always have a binding. So the engine asks the
 * test's dialect for headers at the very moment that it dead-letters a message or fires a timer, and those decisions
 * become events in their true order.
 */
public final class Topology {
    /** The exchanges that clients publish and bind to. Each sends every message to all that are bound. */
    static final List<String> EXCHANGES = List.of("amq.fanout", "amq.topic", Plan.DELAY_EXCHANGE);

    private Topology() {}

    record Declared(Plan plan) implements Event {
        @Override
        public void applyTo(Model model) {
            model.mailboxes.putIfAbsent(plan.name(), plan.isTopic() ? new TopicModel(plan) : new QueueModel(plan));
        }
    }

    record Deleted(String name) implements Event {
        @Override
        public void applyTo(Model model) {
            if (model.mailbox(name) instanceof QueueModel queue) {
                queue.condemnHeads(model.now);
            }
            model.delete(name);
        }
    }

    record Bound(String exchange, String name, boolean bound) implements Event {
        @Override
        public void applyTo(Model model) {
            model.boundTo(exchange).remove(name);
            if (bound) {
                model.boundTo(exchange).add(name);
            }
        }
    }

    record Purged(String name, long count) implements Event {
        @Override
        public void applyTo(Model model) {
            model.queue(name).requireCount(count, model.now);
            model.queue(name).ready.clear();
        }
    }

    record Counted(String name, long count) implements Event {
        @Override
        public void applyTo(Model model) {
            model.mailbox(name).requireCount(count, model.now);
        }
    }

    record Missed(String name) implements Event {
        @Override
        public void applyTo(Model model) {
            require(!model.mailboxes.containsKey(name), "%s should exist", name);
        }
    }

    static List<Operation> operations() {
        return List.of(
                new Operation(12, (client, model) -> declare(client, client.world.pick(client.world.plans))),
                new Operation(12, Topology::bindOrUnbind),
                new Operation(6, (client, model) -> count(client, client.world.pick(client.world.plans))),
                new Operation(2, Topology::purge),
                new Operation(2, (client, model) -> delete(client, model, client.world.pick(client.world.plans))));
    }

    /** Declares what the other operations rely on, unless it is there. */
    public static void prepare(Client client) {
        Exchanges exchanges = client.session.exchanges();
        Map<String, Value> delayed = Map.of(ExchangeType.DELAYED_TYPE, new Value.Chars("headers"));
        exchanges.declare(Plan.DEAD_EXCHANGE, new ExchangeSpec(ExchangeType.HEADERS, true, false, false, Map.of()));
        exchanges.declare(Plan.DELAY_EXCHANGE, new ExchangeSpec(ExchangeType.DELAYED, true, false, false, delayed));
        declare(client, Plan.DEAD);
        bind(client, Plan.DEAD_EXCHANGE, Plan.DEAD.name());
        declare(client, Plan.DUE);
        bind(client, Plan.DELAY_EXCHANGE, Plan.DUE.name());
    }

    /** Returns how many messages the broker says that there are, or -1 if it has no such queue or topic. */
    static long count(Client client, Plan plan) {
        try {
            long count = client.session.queues().check(plan.name()).messages();
            client.note(new Counted(plan.name(), count));
            return count;
        } catch (Refusal refusal) {
            require(refusal.kind() == Refusal.Kind.NOT_FOUND, "refused: %s", refusal.text());
            client.note(new Missed(plan.name()));
            return -1;
        }
    }

    /** Returns any queue that exists. */
    static Plan anyQueue(Client client, Model model) {
        return client.world.pick(model.mailboxes.values().stream()
                .map(mailbox -> mailbox.plan)
                .filter(plan -> !plan.isTopic())
                .toList());
    }

    public static void delete(Client client, Model model, Plan plan) {
        if (!plan.isPermanent() && model.mailboxes.containsKey(plan.name())) {
            client.note(new Deleted(plan.name()));
            client.session.queues().delete(plan.name(), false, false);
        }
    }

    static void declare(Client client, Plan plan) {
        client.note(new Declared(plan));
        client.session.queues().declare(plan.name(), plan.spec());
    }

    private static void bind(Client client, String exchange, String name) {
        client.note(new Bound(exchange, name, true));
        client.session.exchanges().bind(exchange, Exchanges.Target.QUEUE, name, "#", Map.of());
    }

    private static void bindOrUnbind(Client client, Model model) {
        Plan plan = client.world.pick(client.world.plans);
        String exchange = client.world.pick(EXCHANGES);
        if (plan.isPermanent() || !model.mailboxes.containsKey(plan.name())) {
            return;
        }
        if (client.world.oneIn(3)) {
            client.note(new Bound(exchange, plan.name(), false));
            client.session.exchanges().unbind(exchange, Exchanges.Target.QUEUE, plan.name(), "#", Map.of());
        } else {
            bind(client, exchange, plan.name());
        }
    }

    private static void purge(Client client, Model model) {
        String name = anyQueue(client, model).name();
        client.note(new Purged(name, client.session.queues().purge(name)));
    }
}
