package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.withPriority;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queues with x-max-priority. */
class PriorityTest extends WithAmqp {
    @BeforeEach
    void fillWithMixedPriorities() throws Exception {
        client.queue("q", Map.of("x-max-priority", 5));
        client.fill("q", "none");
        client.publish("", "q", withPriority(3), "3a");
        client.publish("", "q", withPriority(5), "5");
        client.publish("", "q", withPriority(3), "3b");
        client.publish("", "q", withPriority(9), "9");
    }

    @Test
    void urgentMessageOvertakesTheBacklogOfABusyConsumer() throws Exception {
        var inbox = client.consume("q", 3, Map.of());
        assertThat(inbox.take(3)).containsExactly("5", "9", "3a");

        client.publish("", "q", withPriority(4), "4");
        channel.basicAck(3, true);

        assertThat(inbox.take(3)).containsExactly("4", "3b", "none");
    }

    @Test
    void requeuedMessageReturnsToItsOwnPriority() throws Exception {
        client.ack(client.get("q"));
        client.ack(client.get("q"));
        var held = client.get("q");
        client.publish("", "q", withPriority(4), "4");

        client.requeue(held);

        assertThat(client.drain("q")).containsExactly("4", "3a*", "3b", "none");
    }

    @Test
    void orderAndProgressSurviveARestart() throws Exception {
        client.ack(client.get("q"));
        client.get("q");

        restart();
        client.publish("", "q", withPriority(4), "4");

        assertThat(client.drain("q")).containsExactly("9*", "4", "3a", "3b", "none");
    }
}
