package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.withPriority;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queues with x-max-priority, and quorum queues. */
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

    @Test
    void aQuorumQueueHas32StrictPrioritiesAndNoneCountsAs4() throws Exception {
        client.queue("quorum", Map.of("x-queue-type", "quorum"));
        client.fill("quorum", "none");
        for (int priority : new int[] {0, 3, 4, 5, 31, 30, 255, 1}) {
            client.publish("", "quorum", withPriority(priority), "" + priority);
        }

        restart();
        client.fill("quorum", "none again");
        client.publish("", "quorum", withPriority(2), "2");

        assertThat(client.drain("quorum"))
                .containsExactly("31", "255", "30", "5", "none", "4", "none again", "3", "2", "1", "0");
    }

    @Test
    void aDeadLetterKeepsTheDifferenceBetweenPriority0AndNone() throws Exception {
        client.queue("quorum", Map.of("x-queue-type", "quorum"));
        client.queue("dying", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "quorum"));
        client.publish("", "dying", withPriority(0), "0");
        client.fill("dying", "none");

        client.reject(client.get("dying"));
        client.reject(client.get("dying"));

        assertThat(client.drain("quorum", 2)).containsExactly("none", "0");
    }
}
