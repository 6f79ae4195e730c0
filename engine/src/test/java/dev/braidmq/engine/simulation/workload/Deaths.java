package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.model.QueueModel;

/** Dead-lettering, which no client asks for: the engine decides it, and the model checks that it had cause. */
public final class Deaths {
    private Deaths() {}

    public record Died(String queue, TestMessage message, long earlierDeaths, Death.Reason reason) implements Event {
        @Override
        public void applyTo(Model model) {
            QueueModel source = model.deletedQueues.stream()
                    .filter(deleted ->
                            deleted.plan.name().equals(queue) && deleted.owes(message, earlierDeaths, reason))
                    .findFirst()
                    .orElseGet(() -> model.queue(queue));
            QueueModel.Copy dead = source.die(message, earlierDeaths, reason, model.now);
            model.queue(Plan.DEAD.name()).takeDeadLetter(dead);
        }
    }

    /** Returns the death of a message that is on its way through the dead-letter exchange. */
    static Event of(Envelope envelope) {
        Death death = envelope.deaths().get(0);
        return new Died(death.queue(), TestMessage.in(envelope), countOf(envelope) - 1, death.reason());
    }

    static long countOf(Envelope envelope) {
        return envelope.deaths().stream().mapToLong(Death::count).sum();
    }
}
