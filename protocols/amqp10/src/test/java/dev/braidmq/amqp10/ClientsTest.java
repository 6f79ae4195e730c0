package dev.braidmq.amqp10;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Waiting.PATIENCE_MILLIS;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.amqp.Publisher;
import dev.braidmq.broker.fixture.Messages;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Message;
import org.junit.jupiter.api.Test;

/** Whole conversations with real clients. */
class ClientsTest extends WithAmqp10 {
    @Test
    void rabbitMqsClientDeclaresPublishesAndConsumesBeyondItsFirstCreditAndWindow() throws Exception {
        int count = 2500;
        var connection = rabbit();
        connection.management().queue("q").quorum().queue().declare();
        var publisher = connection.publisherBuilder().queue("q").build();
        var accepted = new Semaphore(0);
        var received = new LinkedBlockingQueue<String>();
        connection
                .consumerBuilder()
                .queue("q")
                .messageHandler((context, message) -> {
                    context.accept();
                    received.add(new String(message.body(), UTF_8));
                })
                .build();

        for (String number : Messages.numbers(0, count)) {
            publisher.publish(
                    publisher.message(bytes(number)),
                    context -> accepted.release(context.status() == Publisher.Status.ACCEPTED ? 1 : 0));
        }

        assertThat(accepted.tryAcquire(count, PATIENCE_MILLIS, TimeUnit.MILLISECONDS))
                .isTrue();
        eventually(() -> assertThat(List.copyOf(received)).isEqualTo(Messages.numbers(0, count)));
    }

    @Test
    void protonsClientSendsAndReceivesALargeMessageAcrossARestart() throws Exception {
        client.queue("q");
        byte[] body = noise(5 * MIB);
        try (var connection = proton()) {
            connection
                    .openSender("/queues/q")
                    .send(Message.create(body).durable(true))
                    .awaitAccepted(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
        }
        restart();

        var delivery = proton().openReceiver("/queues/q").receive(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);

        assertThat(Arrays.equals(delivery.<byte[]>message().body(), body)).isTrue();
    }
}
