package dev.braidmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PublishTest extends WithBraid {
    @Test
    void messagesCrossToAndFromClients() throws Exception {
        Braid braid = start();
        Channel channel = amqp(braid);
        Received received = receive(braid, Source.queue("in"));
        channel.queueDeclare("in", true, false, false, null);
        channel.queueDeclare("out", true, false, false, null);
        channel.queueBind("out", "amq.topic", "orders.*");
        Map<String, Object> headers = Map.of("città", "Köln", "count", 3, "nested", Map.of("a", 1));

        channel.basicPublish(
                "", "in", new AMQP.BasicProperties.Builder().headers(headers).build(), "ü".getBytes(UTF_8));
        Message message = received.next();
        braid.publish(Destination.exchange("amq.topic", "orders.new"), message.withHeader("seen", "yes"))
                .join();

        assertThat(message.text()).isEqualTo("ü");
        assertThat(message.routingKey()).isEqualTo("in");
        assertThat(message.headers()).isEqualTo(Map.of("città", "Köln", "count", "3"));
        GetResponse got = channel.basicGet("out", true);
        assertThat(got.getBody()).isEqualTo(message.body());
        assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("orders.new");
        assertThat(got.getProps().getDeliveryMode()).isEqualTo(2);
        assertThat(got.getProps().getHeaders().get("seen")).hasToString("yes");
    }

    @Test
    void whatCannotBeStoredFailsItsFutureAndHarmsNoOther() throws Exception {
        Braid braid = start(builder().set("max-message-size", "10"));
        Channel channel = amqp(braid);
        channel.queueDeclare("full", true, false, false, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        channel.queueDeclare("stream", true, false, false, Map.of("x-queue-type", "stream"));
        redis(braid).set("string", "a");

        Map.of(
                        Destination.exchange("missing", "k"), "no exchange 'missing'",
                        Destination.exchange("amq.direct", "k"), "no binding takes the routing key 'k'",
                        Destination.queue("full"), "a queue is full",
                        Destination.queue("stream"), "name it as a topic",
                        Destination.list("string"), "holds a string")
                .forEach((destination, reason) -> assertThatThrownBy(() -> send(braid, destination, "a"))
                        .cause()
                        .isInstanceOf(BraidException.class)
                        .hasMessageStartingWith("cannot publish to " + destination)
                        .hasMessageContaining(reason));
        assertThatThrownBy(() -> send(braid, Destination.queue("q"), "eleven long"))
                .hasMessageContaining("max-message-size");
        assertThatThrownBy(braid.publish(Destination.list("l"), Message.of("a").withHeader("trace", "7"))::join)
                .hasMessageContaining("cannot hold headers");
        assertThat(redis(braid).exists("l")).isFalse();
        send(braid, Destination.queue("q"), "fine");
        assertThat(channel.messageCount("q")).isEqualTo(1);
    }

    @Test
    void aPublishRateHoldsMessagesBackButNotTheClose() throws Exception {
        Braid braid = start();
        http(braid, "PUT", "/api/policies/%2F/slow", "{\"pattern\":\"q\",\"definition\":{\"max-publish-rate\":5}}");
        List<CompletableFuture<Void>> futures = IntStream.range(0, 5000)
                .mapToObj(i -> braid.publish(Destination.queue("q"), Message.of("a")))
                .toList();

        assertThat(futures.get(7)).succeedsWithin(PATIENCE);
        assertThat(futures.get(4999)).isNotDone();

        braid.close();
        assertThat(futures.get(4999)).isCompleted();
    }

    @Test
    void aCallbackMayPublishAndWait() {
        Braid braid = start();
        List<String> threads = new CopyOnWriteArrayList<>();

        for (int i = 0; i < 20; i++) {
            assertThat(braid.publish(Destination.queue("q"), Message.of("a")).thenRun(() -> {
                        threads.add(Thread.currentThread().getName());
                        send(braid, Destination.queue("q"), "b");
                    }))
                    .succeedsWithin(PATIENCE);
        }

        assertThat(threads).contains("braid-futures").doesNotContain("braid-engine");
    }

    @Test
    void aFullMemoryBudgetRefusesNewQueuesAndNotOldOnes() throws Exception {
        Braid braid = start(builder().set("memory-budget", "64KiB"));

        assertThatThrownBy(() -> {
                    for (int n = 0; n < 200; n++) {
                        braid.publish(Destination.queue("q" + n), Message.of(""))
                                .join();
                    }
                })
                .hasMessageContaining("no memory for another queue");

        assertThat(braid.publish(Destination.queue("q0"), Message.of(""))).succeedsWithin(PATIENCE);
    }

    @Test
    void aFullDiskBlocksPublishersAtABoundUntilTheyAreInterruptedOrTheBrokerCloses() throws Exception {
        Braid braid = start(builder().set("disk-free-min", "1000000TB"));
        List<CompletableFuture<Void>> futures = new CopyOnWriteArrayList<>();
        Message megabyte = Message.of(new byte[1 << 20]);
        Runnable publish = () -> futures.add(braid.publish(Destination.queue("q"), megabyte));
        eventually(() -> assertThat(braid.publish(Destination.queue("q"), Message.of("")))
                .failsWithin(Duration.ofMillis(200)));
        for (int i = 0; i < 7; i++) {
            publish.run();
        }
        Thread interrupted = inBackground(publish);
        Thread patient = inBackground(publish);
        awaitWaiting(interrupted);
        awaitWaiting(patient);
        assertThat(futures).hasSize(7).noneMatch(CompletableFuture::isDone);

        interrupted.interrupt();
        interrupted.join();
        assertThatThrownBy(futures.get(7)::join).hasMessageContaining("interrupted");

        braid.close();
        patient.join();
        assertThat(futures).hasSize(9).allMatch(CompletableFuture::isCompletedExceptionally);
    }
}
