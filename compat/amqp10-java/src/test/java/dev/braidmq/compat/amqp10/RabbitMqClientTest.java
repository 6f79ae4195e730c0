package dev.braidmq.compat.amqp10;

import static com.rabbitmq.client.amqp.Management.QueueType.CLASSIC;
import static com.rabbitmq.client.amqp.Management.QueueType.QUORUM;
import static com.rabbitmq.client.amqp.Management.QueueType.STREAM;
import static com.rabbitmq.client.amqp.Publisher.Status.ACCEPTED;
import static com.rabbitmq.client.amqp.Publisher.Status.REJECTED;
import static com.rabbitmq.client.amqp.Publisher.Status.RELEASED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.amqp.AmqpException;
import com.rabbitmq.client.amqp.Connection;
import com.rabbitmq.client.amqp.Consumer;
import com.rabbitmq.client.amqp.ConsumerBuilder;
import com.rabbitmq.client.amqp.Management;
import com.rabbitmq.client.amqp.Message;
import com.rabbitmq.client.amqp.Publisher;
import com.rabbitmq.client.amqp.Requester;
import com.rabbitmq.client.amqp.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RabbitMqClientTest extends WithConnection {
    private record Received(Consumer.Context context, Message message) {
        String body() {
            return new String(message.body(), UTF_8);
        }
    }

    private final BlockingQueue<Received> received = new LinkedBlockingQueue<>();

    @Test
    void manyMessagesAndALargeOneArriveInOrder() throws Exception {
        var publisher = publisher(declare(name, QUORUM));
        var large = new byte[3_000_000];
        new Random(1).nextBytes(large);
        var bodies = IntStream.range(0, 2000).mapToObj(Integer::toString).toList();
        var outcomes = bodies.stream()
                .map(body -> post(publisher, publisher.message(body.getBytes(UTF_8))))
                .toList();
        assertThat(send(publisher, publisher.message(large))).isEqualTo(ACCEPTED);
        assertThat(outcomes).allMatch(outcome -> outcome.join() == ACCEPTED);

        consumer(name).build();
        assertThat(accept(bodies.size())).isEqualTo(bodies);
        assertThat(next().message().body()).isEqualTo(large);
    }

    @Test
    void bindingsThatItDeclaresRouteUntilTheyAreRemoved() throws Exception {
        management.exchange(name).type(Management.ExchangeType.HEADERS).declare();
        var queue = management.queue().exclusive(true).declare().name();
        Map<String, Object> red = Map.of("colour", "red");
        management
                .binding()
                .sourceExchange(name)
                .destinationQueue(queue)
                .arguments(red)
                .bind();
        var publisher = connection.publisherBuilder().exchange(name).build();

        assertThat(send(publisher, publisher.message().property("colour", "red")))
                .isEqualTo(ACCEPTED);
        assertThat(send(publisher, publisher.message().property("colour", "blue")))
                .isEqualTo(RELEASED);
        management
                .unbind()
                .sourceExchange(name)
                .destinationQueue(queue)
                .arguments(red)
                .unbind();
        assertThat(send(publisher, publisher.message().property("colour", "red")))
                .isEqualTo(RELEASED);
        assertThat(management.queueInfo(queue).messageCount()).isEqualTo(1);
        assertThat(management.queuePurge(queue).messageCount()).isEqualTo(1);
        management.exchangeDelete(name);
    }

    @Test
    void aPublisherWithoutATargetFollowsEachMessagesAddress() throws Exception {
        declare(name, CLASSIC);
        var publisher = connection.publisherBuilder().build();
        var message = publisher
                .message()
                .messageId(7)
                .subject("hello")
                .toAddress()
                .queue(name)
                .message();
        assertThat(send(publisher, message)).isEqualTo(ACCEPTED);

        consumer(name).build();
        var got = next().message();
        assertThat(got.messageIdAsLong()).isEqualTo(7);
        assertThat(got.subject()).isEqualTo("hello");
    }

    @Test
    void aFullQueueRejects() throws Exception {
        management
                .queue(name)
                .maxLength(1)
                .overflowStrategy(Management.OverflowStrategy.REJECT_PUBLISH)
                .declare();
        var publisher = publisher(name);
        assertThat(send(publisher, publisher.message())).isEqualTo(ACCEPTED);
        assertThat(send(publisher, publisher.message())).isEqualTo(REJECTED);
    }

    @Test
    void annotationsFollowAMessageThatIsRequeuedAndDiscarded() throws Exception {
        var dead = declare(name + "-dead", QUORUM);
        management
                .queue(name)
                .type(QUORUM)
                .deadLetterExchange("")
                .deadLetterRoutingKey(dead)
                .declare();
        var publisher = publisher(name);
        send(publisher, publisher.message());
        consumer(name).build();
        consumer(dead).build();

        next().context().requeue(Map.of("x-opt-reason", "busy"));
        var again = next();
        assertThat(again.message().annotation("x-opt-reason")).isEqualTo("busy");
        again.context().discard(Map.of("x-opt-reason", "hopeless"));
        var letter = next().message();
        assertThat(letter.annotation("x-opt-reason")).isEqualTo("hopeless");
        assertThat(letter.annotation("x-first-death-queue")).isEqualTo(name);
    }

    @Test
    void aPausedConsumerLeavesMessagesInTheQueue() throws Exception {
        var publisher = publisher(declare(name, QUORUM));
        var consumer = consumer(name).build();
        consumer.pause();
        send(publisher, publisher.message("later".getBytes(UTF_8)));
        await().atMost(PATIENCE_SECONDS, SECONDS)
                .until(() -> management.queueInfo(name).messageCount() == 1);
        assertThat(received).isEmpty();

        consumer.unpause();
        assertThat(accept(1)).containsExactly("later");
    }

    @Test
    void aStreamIsReadFromAnOffsetAndThroughFilters() throws Exception {
        var publisher = publisher(declare(name, STREAM));
        for (int number = 0; number < 6; number++) {
            var message = publisher.message(Integer.toString(number).getBytes(UTF_8));
            send(publisher, message.subject(number % 2 == 0 ? "even" : "odd").property("number", number));
        }

        consumer(name).stream().offset(4).builder().build();
        assertThat(accept(2)).containsExactly("4", "5");
        consumer(name).stream().offset(0).filter().subject("odd").stream()
                .builder()
                .build();
        assertThat(accept(3)).containsExactly("1", "3", "5");
        consumer(name).stream().offset(0).filter().sql("number > 1 AND p.subject = 'even'").stream()
                .builder()
                .build();
        assertThat(accept(2)).containsExactly("2", "4");
    }

    @Test
    void aRequestIsAnsweredDirectly() throws Exception {
        var addresses = new LinkedBlockingQueue<String>();
        connection
                .responderBuilder()
                .requestQueue(declare(name, CLASSIC))
                .handler((context, request) -> {
                    addresses.add(request.replyTo() + " alive: " + context.isRequesterAlive(request));
                    return context.message(("re: " + new String(request.body(), UTF_8)).getBytes(UTF_8));
                })
                .build();
        try (Requester requester = connection
                .requesterBuilder()
                .requestAddress()
                .queue(name)
                .requester()
                .build()) {
            var reply = requester.publish(requester.message("ping".getBytes(UTF_8)));
            assertThat(reply.get(PATIENCE_SECONDS, SECONDS).body())
                    .asString(UTF_8)
                    .isEqualTo("re: ping");
        }
        assertThat(addresses.remove())
                .startsWith("/queues/amq.rabbitmq.reply-to.")
                .endsWith("alive: true");
    }

    @Test
    void aConsumerHearsThatItsQueueIsDeleted() throws Exception {
        var cause = new CompletableFuture<Throwable>();
        consumer(declare(name, QUORUM))
                .listeners(change -> {
                    if (change.currentState() == Resource.State.CLOSED) {
                        cause.complete(change.failureCause());
                    }
                })
                .build();
        management.queueDelete(name);
        assertThat(cause.get(PATIENCE_SECONDS, SECONDS))
                .isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
    }

    @Test
    void refusalsBecomeTheExceptionsThatApplicationsCatch() {
        var missing = AmqpException.AmqpEntityDoesNotExistException.class;
        assertThatThrownBy(() -> management.queueInfo(name)).isInstanceOf(missing);
        assertThatThrownBy(() -> publisher(name)).isInstanceOf(missing);
        assertThatThrownBy(() -> consumer(name).build()).isInstanceOf(missing);
        declare(name, QUORUM);
        assertThatThrownBy(() -> declare(name, CLASSIC))
                .isInstanceOf(AmqpException.class)
                .hasMessageContaining("409");
        assertThatThrownBy(() -> environment
                        .connectionBuilder()
                        .username("guest")
                        .password("wrong")
                        .build())
                .isInstanceOf(AmqpException.AmqpSecurityException.class);
    }

    @Test
    void aConnectionWithAffinityFindsItsQueue() throws Exception {
        declare(name, QUORUM);
        try (Connection near = environment
                .connectionBuilder()
                .affinity()
                .queue(name)
                .connection()
                .build()) {
            assertThat(near.connectionInfo().brokerNode())
                    .isEqualTo(management.queueInfo(name).leader());
            var publisher = near.publisherBuilder().queue(name).build();
            assertThat(send(publisher, publisher.message())).isEqualTo(ACCEPTED);
        }
    }

    private static Publisher publisher(String queue) {
        return connection.publisherBuilder().queue(queue).build();
    }

    private static CompletableFuture<Publisher.Status> post(Publisher publisher, Message message) {
        var outcome = new CompletableFuture<Publisher.Status>();
        publisher.publish(message, context -> outcome.complete(context.status()));
        return outcome.orTimeout(PATIENCE_SECONDS, SECONDS);
    }

    private static Publisher.Status send(Publisher publisher, Message message) {
        return post(publisher, message).join();
    }

    private ConsumerBuilder consumer(String queue) {
        return connection
                .consumerBuilder()
                .queue(queue)
                .messageHandler((context, message) -> received.add(new Received(context, message)));
    }

    private Received next() throws InterruptedException {
        var next = received.poll(PATIENCE_SECONDS, SECONDS);
        assertThat(next).as("a message").isNotNull();
        return next;
    }

    private List<String> accept(int count) throws InterruptedException {
        var bodies = new ArrayList<String>();
        while (bodies.size() < count) {
            var next = next();
            bodies.add(next.body());
            next.context().accept();
        }
        return bodies;
    }
}
