package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Amendment;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import java.util.Map;

/** Headers that consumers add to a message. No message gets another's, and a full disk may refuse them. */
final class Amendments {
    private static final String COPY = "x-copy";

    private Amendments() {}

    static void amend(Channel channel, long tag, Model.Held held) {
        String copy = nameOf(
                held.queue().plan.name(), held.copy().message(), held.copy().deaths());
        try {
            channel.leases.amend(tag, new Amendment(1, Map.of(COPY, new Value.Chars(copy))));
        } catch (Refusal refusal) {
            require(refusal.kind() == Refusal.Kind.NO_SPACE, "refused: %s", refusal.text());
        }
    }

    static void check(Client client, String queue, Delivery delivery) {
        Envelope envelope = delivery.message().envelope();
        String copy = nameOf(queue, TestMessage.in(envelope), Deaths.countOf(envelope));
        Map<String, Value> headers = delivery.amendment().headers();
        if (!headers.isEmpty()) {
            require(headers.get(COPY).show().equals(copy), "%s has %s", copy, headers);
            client.world.coverage.hit("amended");
        }
    }

    private static String nameOf(String queue, TestMessage message, long deaths) {
        return queue + " " + message.id() + " " + deaths;
    }
}
