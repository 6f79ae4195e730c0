package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.backlog.Peek;
import dev.braidmq.engine.backlog.Selection;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Moment;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.value.Address;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Delayed messages, which fire exactly once, never early, and soon after their time. */
public final class Delays {
    /** Long enough to reach the fifth level of buckets. */
    public static final long MAX_MILLIS = 1L << 30;

    private static final long MAX_LATE_MILLIS = 50;

    private Delays() {}

    record Fired(TestMessage message) implements Event {
        @Override
        public void applyTo(Model model) {
            Moment due = model.timers.remove(message);
            require(due != null, "no such timer is set");
            require(due.mayBeDue(model.now), "the timer is due at %s", due);
            model.send(model.route(message, Plan.DELAY_EXCHANGE, "", false));
        }
    }

    record Counted(long count) implements Event {
        @Override
        public void applyTo(Model model) {
            require(count == model.timers.size(), "%d messages should be delayed", model.timers.size());
        }
    }

    record Peeked(TestMessage message) implements Event {
        @Override
        public void applyTo(Model model) {
            require(model.timers.containsKey(message), "no such timer is set");
        }
    }

    /** A peek has gone through all timers, and has not shown some messages that were waiting when it began. */
    record PeekEnded(Set<TestMessage> unseen) implements Event {
        @Override
        public void applyTo(Model model) {
            unseen.forEach(message -> require(!model.timers.containsKey(message), "a peek missed %s", message));
        }
    }

    static List<Operation> operations() {
        return List.of(
                new Operation(30, (client, model) -> publish(client)),
                new Operation(2, (client, model) -> count(client)),
                new Operation(1, (client, model) -> peek(client, new HashSet<>(model.timers.keySet()))));
    }

    static TestMessage delayIfSentTo(String exchange, TestMessage message, World world) {
        long maxMillis = world.pick(List.of(40L, 3000L, 3000L, 200_000L, MAX_MILLIS));
        return exchange.equals(Plan.DELAY_EXCHANGE) ? message.delayedBy(world.random.nextLong(maxMillis)) : message;
    }

    static Event fired(Envelope envelope) {
        return new Fired(TestMessage.in(envelope));
    }

    static void count(Client client) {
        client.note(new Counted(client.session.exchanges().delayedCount(Plan.DELAY_EXCHANGE)));
    }

    static void requireNoneOverdue(Model model) {
        model.timers.forEach((message, due) ->
                require(!due.plus(MAX_LATE_MILLIS).isDue(model.now), "%s was due at %s", message, due));
    }

    private static void publish(Client client) {
        TestMessage message = delayIfSentTo(Plan.DELAY_EXCHANGE, client.world.smallMessage(false), client.world);
        Publishing.publishIfAllowed(client, new Publishing.Publication(message, Plan.DELAY_EXCHANGE, ""));
    }

    /** Timers move and fire while it waits for the disk. A peek that the disk fails is given up. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void peek(Client client, Set<TestMessage> unseen) {
        Address address = Address.of(Address.Kind.EXCHANGE, Plan.DELAY_EXCHANGE);
        Peek.DelayedViewer viewer = (delivery, id, dueMillis) -> {
            TestMessage message = TestMessage.in(delivery.message().envelope());
            client.note(new Peeked(message));
            unseen.remove(message);
            return true;
        };
        client.session
                .backlogs()
                .peekDelayed(address, Peek.Start.FIRST, Selection.ALL, viewer)
                .thenAccept(page -> {
                    client.note(new PeekEnded(unseen));
                    if (page.looked() > 0) {
                        client.world.coverage.hit("delays peeked at");
                    }
                });
    }
}
