package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Moment;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.world.World;
import java.util.List;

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

    static List<Operation> operations() {
        return List.of(
                new Operation(30, (client, model) -> publish(client)),
                new Operation(2, (client, model) -> count(client)));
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
}
