package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.rig.BodyCheck;
import dev.braidmq.engine.simulation.model.Violation;
import dev.braidmq.engine.value.Refusal;
import java.util.function.BiConsumer;

/** A consumer that checks each body, and leaves the rest of a delivery to its family of operations. */
record Receiver(Client client, BiConsumer<Delivery, Long> onDelivery, Runnable onEnded) implements Consumer {
    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        require(
                delivery.waitsForCommit() || !delivery.message().envelope().persistent(),
                "a persistent message may leave before its commit");
        onDelivery.accept(delivery, tag);
        BodyCheck body = new BodyCheck(client.engine, delivery.message(), client::unreadable);
        if (!body.isDone()) {
            client.world.coverage.hit("body in parts");
            client.bodies.add(body);
        }
    }

    @Override
    public void ended() {
        onEnded.run();
    }

    @Override
    public void refused(Refusal refusal) {
        throw new Violation("refused: " + refusal.text());
    }

    @Override
    public void failed(String reason) {
        client.unreadable(reason);
    }
}
