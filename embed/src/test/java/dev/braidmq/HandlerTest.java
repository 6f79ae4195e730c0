package dev.braidmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class HandlerTest extends WithBraid {
    private final Received received = new Received();

    @ParameterizedTest
    @EnumSource
    void getsEveryMessageOnceAndInOrderWhateverItsSize(Kind kind) throws Exception {
        Braid braid = start();
        Random random = new Random(1);
        List<byte[]> bodies = IntStream.range(0, 3000)
                .mapToObj(i -> new byte[i % 500 == 250 ? 3 << 20 : i % 300])
                .toList();
        bodies.forEach(random::nextBytes);
        bodies.stream()
                .map(body -> braid.publish(kind.in, Message.of(body)))
                .toList()
                .forEach(CompletableFuture::join);
        braid.close();

        Braid restarted = start();
        restarted.subscribe(kind.out, received);
        for (byte[] body : bodies) {
            assertThat(Arrays.equals(received.next().body(), body)).isTrue();
        }
        restarted.close();

        assertThat(firstAfter(start(), kind)).isEqualTo("marker");
    }

    @ParameterizedTest
    @EnumSource
    void aFailureIsRetriedEverLaterAndThenDeadLettered(Kind kind) throws Exception {
        Braid braid = start();
        List<Long> times = new CopyOnWriteArrayList<>();
        SubscribeOptions options = QUICK.withMaxAttempts(3).withBackoff(Duration.ofMillis(40), Duration.ofSeconds(1));
        send(braid, kind.in, "bad", "good");

        braid.subscribe(kind.out, options, message -> {
            received.handle(message);
            if (message.text().equals("bad")) {
                times.add(System.currentTimeMillis());
                throw new StackOverflowError("on purpose");
            }
        });

        assertThat(receive(braid, kind.dead).next().text()).isEqualTo("bad");
        assertThat(received.messages)
                .extracting(message -> message.text() + message.attempt())
                .containsExactlyInAnyOrder("bad1", "good1", "bad2", "bad3");
        assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(39);
        assertThat(times.get(2) - times.get(1)).isGreaterThanOrEqualTo(79);
        braid.close();
        assertThat(firstAfter(start(), kind)).isEqualTo("marker");
    }

    @ParameterizedTest
    @EnumSource
    void aKillLosesNeitherWhatIsRunningNorWhatAwaitsARetryNorADeadLetter(Kind kind) throws Exception {
        Braid braid = start();
        send(braid, kind.in, "dead");
        MessageHandler failing = message -> {
            received.handle(message);
            if (message.text().equals("running")) {
                gate.await();
            }
            throw new IllegalStateException("on purpose");
        };
        try (Subscription once = braid.subscribe(kind.out, QUICK.withMaxAttempts(1), failing)) {
            received.next();
        }
        send(braid, kind.in, "resting", "running");
        braid.subscribe(kind.out, QUICK.withBackoff(Duration.ofSeconds(1), Duration.ofSeconds(1)), failing);
        received.next();
        received.next();

        Braid recovered = startAsIfKilled(braid);

        Received again = receive(recovered, kind.out);
        assertThat(List.of(again.next().text(), again.next().text())).containsExactlyInAnyOrder("resting", "running");
        assertThat(receive(recovered, kind.dead).next().text()).isEqualTo("dead");
    }

    @ParameterizedTest
    @EnumSource
    void closingWaitsForTheRunningHandlerAndGivesBackTheRest(Kind kind) throws Exception {
        Braid braid = start();
        send(braid, kind.in, "quick", "slow", "untouched");
        Subscription subscription = braid.subscribe(kind.out, message -> {
            if (!message.text().equals("quick")) {
                received.handle(message);
                gate.await();
                send(braid, Destination.list("done"), message.text());
            }
        });
        received.next();

        Thread closer = inBackground(braid::close);
        awaitWaiting(closer);
        assertThat(subscription.isActive()).isFalse();
        gate.countDown();
        closer.join();

        Braid restarted = start();
        assertThat(redis(restarted).lrange("done", 0, -1)).containsExactly("slow");
        assertThat(redis(restarted).keys("braid:*")).isEmpty();
        assertThat(firstAfter(restarted, kind)).isEqualTo("untouched");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void runsNoMoreAtOnceThanTheLimit(boolean onOwnThreads) throws Exception {
        Braid braid = start();
        ExecutorService pool = Executors.newCachedThreadPool();
        closeLater(pool::shutdown);
        SubscribeOptions options = (onOwnThreads ? QUICK : QUICK.withExecutor(pool)).withConcurrency(3);
        send(braid, Kind.QUEUE.in, "1", "2", "3", "4", "5");

        braid.subscribe(Kind.QUEUE.out, options, message -> {
            received.handle(message);
            gate.await();
        });

        eventually(() -> assertThat(received.messages).hasSize(3));
        assertThat(amqp(braid).messageCount("work")).isEqualTo(2);
        assertThat(received.messages).hasSize(3);
        gate.countDown();
        eventually(() -> assertThat(received.messages).hasSize(5));
    }

    @Test
    void anExecutorThatRejectsOrRunsInItsCallerCostsNoAttemptAndNeverGetsTheEngineThread() throws Exception {
        Braid braid = start();
        AtomicInteger offers = new AtomicInteger();
        CompletableFuture<String> seen = new CompletableFuture<>();
        SubscribeOptions options = QUICK.withExecutor(task -> {
            if (offers.incrementAndGet() < 3) {
                throw new RejectedExecutionException("on purpose");
            }
            task.run();
        });

        braid.subscribe(
                Kind.QUEUE.out,
                options,
                message -> seen.complete(
                        message.attempt() + " " + Thread.currentThread().getName()));
        send(braid, Kind.QUEUE.in, "a");

        assertThat(seen).succeedsWithin(PATIENCE).isEqualTo("1 braid-handler-queue:work");
    }

    @Test
    void closingDoesNotWaitForATaskThatTheExecutorNeverRuns() throws Exception {
        Braid braid = start();
        CompletableFuture<Runnable> swallowed = new CompletableFuture<>();
        send(braid, Kind.QUEUE.in, "a");

        try (Subscription stuck = braid.subscribe(Kind.QUEUE.out, QUICK.withExecutor(swallowed::complete), received)) {
            assertThat(swallowed).succeedsWithin(PATIENCE);
        }
        swallowed.join().run();

        assertThat(received.messages).isEmpty();
        assertThat(firstAfter(braid, Kind.QUEUE)).isEqualTo("a");
    }

    @Test
    void aHandlerMayCloseItsOwnSubscription() throws Exception {
        Braid braid = start();
        CompletableFuture<Subscription> own = new CompletableFuture<>();
        own.complete(braid.subscribe(Kind.LIST.out, message -> own.join().close()));

        redis(braid).rpush("work", "first", "second");
        eventually(() -> assertThat(own.join().isActive()).isFalse());
        own.join().close();

        assertThat(firstAfter(braid, Kind.LIST)).isEqualTo("second");
    }

    @Test
    void aQueuesOwnDeadLetterExchangeComesFirst() throws Exception {
        Braid braid = start();
        Channel channel = amqp(braid);
        channel.queueDeclare(
                "work", true, false, false, Map.of("x-queue-type", "quorum", "x-dead-letter-exchange", "amq.fanout"));
        braid.subscribe(Source.queue("morgue"), received);
        channel.queueBind("morgue", "amq.fanout", "");

        braid.subscribe(Kind.QUEUE.out, QUICK, message -> {
            throw new IllegalStateException("on purpose");
        });
        send(braid, Kind.QUEUE.in, "a");

        assertThat(received.next().headers()).containsEntry("x-first-death-queue", "work");
    }

    @ParameterizedTest
    @EnumSource(names = {"QUEUE", "CHANNEL"})
    void anOperatorCanRedriveDeadLetters(Kind kind) throws Exception {
        Braid braid = start();
        send(braid, kind.in, "a");
        try (Subscription failing = braid.subscribe(kind.out, QUICK.withMaxAttempts(1), message -> {
            received.handle(message);
            throw new IllegalStateException("on purpose");
        })) {
            received.next();
        }

        http(braid, "POST", "/api/braid/v1/redrive/%2F", "{\"address\":\"" + kind.dead + "\"}");

        Message again = receive(braid, kind.out).next();
        assertThat(again.text() + again.attempt()).isEqualTo("a1");
    }

    @Test
    void aMessageHeldTooLongGoesToAnotherConsumer() throws Exception {
        Braid braid = start(builder().set("consumer-timeout", "100ms"));
        send(braid, Kind.CHANNEL.in, "a");
        Subscription stuck = braid.subscribe(Kind.CHANNEL.out, message -> {
            received.handle(message);
            gate.await();
        });
        received.next();

        assertThat(receive(braid, Kind.CHANNEL.out).next().attempt()).isEqualTo(2);

        gate.countDown();
        stuck.close();
        send(braid, Kind.CHANNEL.in, "the broker is well");
    }

    @Test
    void deletingItsQueueEndsASubscription() throws Exception {
        Braid braid = start();
        Subscription subscription = braid.subscribe(Kind.QUEUE.out, received);

        amqp(braid).queueDelete("work");

        eventually(() -> assertThat(subscription.isActive()).isFalse());
    }

    @Test
    void aHandlerThatTakesOneAtATimeHearsFromEveryPartitionInTurn() throws Exception {
        Braid braid = start();
        amqp(braid).queueDeclare("work", true, false, false, Map.of("x-queue-type", "stream", "x-partitions", 2));
        // These keys are in different partitions.
        send(braid, Destination.topic("work", "a"), "a", "a", "a");
        send(braid, Destination.topic("work", "b"), "b", "b", "b");

        braid.subscribe(Source.channel("work", "c"), received);

        for (int round = 0; round < 3; round++) {
            assertThat(List.of(received.next().text(), received.next().text())).containsExactlyInAnyOrder("a", "b");
        }
    }

    @Test
    void refusesAListThatIsTakenOrIsNoList() throws Exception {
        Braid braid = start();
        redis(braid).set("text", "a");
        braid.subscribe(Kind.LIST.out, received);

        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> receive(braid, Kind.LIST.out)).hasMessageContaining("has a subscription already");
            assertThatThrownBy(() -> receive(braid, Source.list("text"))).hasMessageContaining("holds a string");
        }
        redis(braid).rpush("work", "a");
        assertThat(received.next().text()).isEqualTo("a");
    }

    /** Returns what a source gives first, which is a marker unless something was left in it. */
    private static String firstAfter(Braid braid, Kind kind) throws InterruptedException {
        send(braid, kind.in, "marker");
        return receive(braid, kind.out).next().text();
    }
}
