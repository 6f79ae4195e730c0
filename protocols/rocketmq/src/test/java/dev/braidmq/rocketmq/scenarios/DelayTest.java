package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.scenarios.RemotingSocket.messages;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;

/** Delay levels, timer messages, and retries that end in the dead-letter topic. */
class DelayTest extends WithRocketMq {
    /** More than the timers' finest step. */
    private static final Duration LEEWAY = ofMillis(50);

    @Test
    void delayLevelHoldsAMessageBack() throws Exception {
        assertHeldFor(ofSeconds(5), message -> message.setDelayTimeLevel(2));
    }

    @Test
    void levelBeyondTheLastIsTwoHours() throws Exception {
        assertHeldFor(ofHours(2), message -> message.setDelayTimeLevel(99));
    }

    @Test
    void timerInMillisecondsHoldsAMessageBack() throws Exception {
        assertHeldFor(ofMillis(4500), message -> message.setDelayTimeMs(4500));
    }

    @Test
    void timerInSecondsHoldsAMessageBack() throws Exception {
        assertHeldFor(ofSeconds(90), message -> message.setDelayTimeSec(90));
    }

    @Test
    void timerForAnInstantHoldsAMessageBack() throws Exception {
        assertHeldFor(
                ofDays(2),
                message -> message.setDeliverTimeMs(
                        broker.clock().millis() + ofDays(2).toMillis()));
    }

    @Test
    void timerInThePastDeliversAtOnce() throws Exception {
        var socket = connect();

        socket.send("late", "TIMER_DELIVER_MS", 1);
        broker.advance(LEEWAY);

        eventually(() -> assertThat(texts(socket.read("t"))).containsExactly("late"));
    }

    @Test
    void delaysOfMonthsSurviveARestartAndNoneIsEarly() throws Exception {
        var before = connect();
        for (int days : new int[] {90, 25, 50}) {
            before.send("day " + days, "TIMER_DELAY_MS", ofDays(days).toMillis());
        }

        restart();

        var socket = connect();
        broker.advance(ofDays(25).plus(LEEWAY));
        eventually(() -> assertThat(texts(socket.read("t"))).containsExactly("day 25"));
        broker.advance(ofDays(25));
        eventually(() -> assertThat(texts(messages(socket.ask(Requests.pull("t", 1, "*")))))
                .containsExactly("day 50"));
        broker.advance(ofDays(40));
        eventually(() -> assertThat(texts(messages(socket.ask(Requests.pull("t", 2, "*")))))
                .containsExactly("day 90"));
    }

    @Test
    void failingMessageIsRetriedAndThenDeadLettered() throws Exception {
        createTopic(1);
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setMaxReconsumeTimes(2);
        consumer.registerMessageListener((MessageListenerConcurrently) (batch, context) -> {
            arrivals.messages.addAll(batch);
            context.setDelayLevelWhenNextConsume(1);
            return ConsumeConcurrentlyStatus.RECONSUME_LATER;
        });
        consumer.start();

        var id = producer().send(new Message("t", "paid", bytes("poison"))).getMsgId();
        eventually(() -> {
            broker.advance(ofMillis(500));
            assertThat(arrivals.bodies()).hasSize(3);
        });

        var socket = connect();
        eventually(() -> assertThat(socket.read("%DLQ%g")).hasSize(1));
        assertThat(poll(pull("undertaker", queues("%DLQ%g")), 1))
                .map(dead -> text(dead) + " " + dead.getMsgId())
                .containsExactly("poison " + id);
        assertThat(arrivals.messages)
                .map(tried -> tried.getTopic() + " " + tried.getTags() + " " + tried.getReconsumeTimes())
                .containsExactly("t paid 0", "t paid 1", "t paid 2");
    }

    @Test
    void orderlyConsumerThatGivesUpSendsItsMessageToTheDeadLetterTopic() throws Exception {
        createTopic(1);
        send(List.of("poison", "fine"));
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setMaxReconsumeTimes(1);
        consumer.setSuspendCurrentQueueTimeMillis(10);
        consumer.registerMessageListener((MessageListenerOrderly) (batch, context) -> {
            arrivals.messages.addAll(batch);
            return texts(batch).contains("poison")
                    ? ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT
                    : ConsumeOrderlyStatus.SUCCESS;
        });

        consumer.start();

        assertThat(arrivals.bodies(3)).containsExactly("poison", "poison", "fine");
        assertThat(texts(connect().read("%DLQ%g"))).containsExactly("poison");
    }

    @Test
    void retriesBackOffAcrossARestart() throws Exception {
        var socket = connect();
        long address = Requests.address(socket.send("a"));
        int tries = 0;

        for (var delay : List.of(ofSeconds(10), ofSeconds(30), ofMinutes(1))) {
            socket.ok(Requests.sendBack(address, 0));
            restart();
            socket = connect();
            advanceToJustBefore(delay, socket);
            assertThat(socket.read("%RETRY%g")).hasSize(tries);
            broker.advance(LEEWAY.multipliedBy(2));

            var retried = awaitRetry(socket, ++tries);
            assertThat(retried.getReconsumeTimes()).isEqualTo(tries);
            assertThat(retried.getProperty("RETRY_TOPIC")).isEqualTo("t");
            assertThat(text(retried)).isEqualTo("a");
            address = retried.getCommitLogOffset();
        }
    }

    @Test
    void negativeLevelGoesStraightToTheDeadLetterTopic() throws Exception {
        var socket = connect();

        socket.ok(Requests.sendBack(Requests.address(socket.send("a")), -1));

        assertThat(texts(socket.read("%DLQ%g"))).containsExactly("a");
    }

    private void assertHeldFor(Duration delay, Consumer<Message> hold) throws Exception {
        createTopic(1);
        var socket = connect();
        var message = message("later");
        hold.accept(message);
        var id = producer().send(message).getMsgId();

        advanceToJustBefore(delay, socket);
        assertThat(socket.read("t")).isEmpty();
        broker.advance(LEEWAY.multipliedBy(2));

        eventually(() -> assertThat(socket.read("t"))
                .map(got -> got.getTopic() + " " + text(got) + " " + got.getMsgId())
                .containsExactly("t later " + id));
    }

    /** A timer of its own shows that the broker has seen the new time. */
    private void advanceToJustBefore(Duration delay, RemotingSocket socket) throws IOException {
        var marker = "marker" + broker.clock().millis();
        socket.ok(Requests.send(
                marker,
                bytes("due"),
                "TIMER_DELAY_MS",
                delay.minus(LEEWAY.multipliedBy(2)).toMillis()));
        broker.advance(delay.minus(LEEWAY));
        eventually(() -> assertThat(socket.read(marker)).hasSize(1));
    }

    private static MessageExt awaitRetry(RemotingSocket socket, int count) throws IOException {
        eventually(() -> assertThat(socket.read("%RETRY%g")).hasSize(count));
        return socket.read("%RETRY%g").get(count - 1);
    }
}
