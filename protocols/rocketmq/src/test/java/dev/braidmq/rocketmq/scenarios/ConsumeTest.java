package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.numbers;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.UtilAll;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.protocol.heartbeat.MessageModel;
import org.junit.jupiter.api.Test;

/** Each kind of stock consumer, and where it starts. */
class ConsumeTest extends WithRocketMq {
    @Test
    void pushConsumerGetsTheBacklogAndWhatFollows() throws Exception {
        createTopic(4);
        send(numbers(0, 50));
        var arrivals = listen();
        arrivals.await(50);

        send(numbers(50, 100));

        assertThat(arrivals.bodies(100)).containsExactlyInAnyOrderElementsOf(numbers(0, 100));
    }

    @Test
    void orderlyConsumerGetsEachKeyInOrder() throws Exception {
        createTopic(4);
        for (var body : numbers(0, 15)) {
            for (int key = 0; key < 4; key++) {
                producer().send(new Message("t", "", "k" + key, bytes(body)), new SelectMessageQueueByHash(), key);
            }
        }
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setConsumeThreadMax(4);
        consumer.setConsumeThreadMin(4);
        consumer.registerMessageListener((MessageListenerOrderly) (batch, context) -> {
            arrivals.messages.addAll(batch);
            return ConsumeOrderlyStatus.SUCCESS;
        });

        consumer.start();

        assertThat(arrivals.await(60).stream().collect(groupingBy(MessageExt::getKeys)))
                .hasSize(4)
                .allSatisfy((key, messages) -> assertThat(texts(messages)).isEqualTo(numbers(0, 15)));
    }

    @Test
    void membersShareTheQueuesAndTheSurvivorTakesThemAll() throws Exception {
        var queues = createTopic(4);
        var one = new Arrivals();
        var two = new Arrivals();
        var first = push(one);
        var second = push(two);
        first.start();
        eventually(() -> assertThat(owned(first, "t")).hasSize(4));

        second.start();
        eventually(
                () -> assertThat(List.of(owned(first, "t"), owned(second, "t"))).allMatch(share -> share.size() == 2));
        for (var queue : queues) {
            producer().send(message("shared" + queue.getQueueId()), queue);
        }
        assertThat(one.bodies(2)).hasSize(2).doesNotContainAnyElementsOf(two.bodies(2));

        inBackground(second::shutdown);
        eventually(() -> assertThat(owned(first, "t")).hasSize(4));
        for (var queue : queues) {
            producer().send(message(Integer.toString(queue.getQueueId())), queue);
        }
        eventually(() -> assertThat(one.bodies()).containsAll(numbers(0, 4)));
    }

    @Test
    void everyBroadcastMemberGetsEveryMessage() throws Exception {
        createTopic(2);
        var members = List.of(new Arrivals(), new Arrivals());
        for (var arrivals : members) {
            var consumer = push(arrivals);
            consumer.setMessageModel(MessageModel.BROADCASTING);
            consumer.start();
        }

        send(numbers(0, 10));

        for (var arrivals : members) {
            assertThat(arrivals.bodies(10)).containsExactlyInAnyOrderElementsOf(numbers(0, 10));
        }
    }

    @Test
    void pullConsumerSeeksCommitsAndResumes() throws Exception {
        var queues = createTopic(1);
        send(numbers(0, 10));
        var first = pull("g", queues);
        assertThat(texts(poll(first, 10))).isEqualTo(numbers(0, 10));

        first.seek(queues.get(0), 6);
        assertThat(texts(poll(first, 4))).isEqualTo(numbers(6, 10));
        first.commit(Map.of(queues.get(0), 8L), true);

        eventually(() -> assertThat(lags()).containsExactly(2L));
        assertThat(texts(poll(pull("g", queues), 2))).isEqualTo(numbers(8, 10));
    }

    @Test
    void tagsChooseTheMessages() throws Exception {
        createTopic(1);
        for (var tag : List.of("red", "green", "", "blue", "green", "red")) {
            producer().send(new Message("t", tag, bytes("is " + tag)));
        }
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.subscribe("t", "red || blue");

        consumer.start();

        assertThat(arrivals.bodies(3)).containsExactly("is red", "is blue", "is red");
    }

    @Test
    void sqlChoosesTheMessages() throws Exception {
        createTopic(1);
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.subscribe("t", MessageSelector.bySql("TAGS IN ('even') AND n BETWEEN 3 AND 8 AND absent IS NULL"));
        consumer.start();

        var batch = new ArrayList<Message>();
        for (int n : new int[] {0, 3, 4, 5, 6, 10, 8}) {
            var message = new Message("t", n % 2 == 0 ? "even" : "odd", bytes("n" + n));
            message.putUserProperty("n", Integer.toString(n));
            batch.add(message);
        }
        producer().send(batch);

        assertThat(arrivals.bodies(3)).containsExactly("n4", "n6", "n8");
    }

    @Test
    void consumerWithAMistypedFilterDoesNotStart() throws Exception {
        createTopic(1);
        var consumer = push(new Arrivals());
        consumer.subscribe("t", MessageSelector.bySql("n != 3"));

        assertThatThrownBy(consumer::start)
                .isInstanceOf(MQClientException.class)
                .hasMessageContaining("write <>");
    }

    @Test
    void newGroupStartsAtTheEndOrAtATime() throws Exception {
        createTopic(1);
        send(List.of("old"));
        broker.advance(ofMinutes(10));
        var cut = UtilAll.timeMillisToHumanString3(broker.clock().millis());
        send(List.of("recent"));
        broker.advance(ofHours(1));
        var fromTime = new Arrivals();
        var timed = push(new DefaultMQPushConsumer("timed"), fromTime);
        timed.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_TIMESTAMP);
        timed.setConsumeTimestamp(cut);
        var fromEnd = new Arrivals();
        var last = push(fromEnd);
        last.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET);

        timed.start();
        last.start();
        eventually(() -> assertThat(owned(last, "t")).hasSize(1));
        send(List.of("new"));

        assertThat(fromTime.bodies(2)).containsExactly("recent", "new");
        assertThat(fromEnd.bodies(1)).containsExactly("new");
    }

    /** The client's default is to start at the end, and it learns of a new topic only when it next asks for routes. */
    @Test
    void consumerThatStartedBeforeItsTopicMissesNothing() throws Exception {
        var arrivals = new Arrivals();
        var consumer = push(arrivals);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET);
        consumer.setPollNameServerInterval(200);
        consumer.start();

        send(numbers(0, 8));

        assertThat(arrivals.bodies(8)).containsExactlyInAnyOrderElementsOf(numbers(0, 8));
    }
}
