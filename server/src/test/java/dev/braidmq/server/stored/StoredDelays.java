package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.TestBroker;
import java.time.Duration;
import java.util.Map;

/** Delays that have fired and one that is pending. It is written last, as it is what moves the clock. */
record StoredDelays(TestBroker broker) implements Contents {
    @Override
    public void write(Stage stage) throws Exception {
        var client = broker.client();
        var exchange = stage.of("delays");
        var queue = stage.of("delayed");
        client.channel()
                .exchangeDeclare(exchange, "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
        client.boundQueue(queue, exchange, "key");
        client.publish(exchange, "key", withHeaders(Map.of("x-delay", 3_600_000)), "pending");
        // In two steps, since the index of a topic's keys is trimmed some time after its messages are.
        for (int step = 1; step <= 2; step++) {
            client.publish(exchange, "key", withHeaders(Map.of("x-delay", 9000)), "fired " + step);
            broker.advance(Duration.ofSeconds(10));
            client.awaitCount(queue, step);
        }
    }

    @Override
    public void check(Stage stage) throws Exception {
        assertThat(broker.client().drain(stage.of("delayed"))).containsExactly("fired 1", "fired 2");
    }

    @Override
    public void checkWhenDue(Stage stage) throws Exception {
        assertThat(broker.client().drain(stage.of("delayed"), 1)).containsExactly("pending");
    }
}
