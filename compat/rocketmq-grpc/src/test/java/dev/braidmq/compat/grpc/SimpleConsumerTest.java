package dev.braidmq.compat.grpc;

import static dev.braidmq.compat.grpc.Server.PRODUCER;
import static dev.braidmq.compat.grpc.Server.await;
import static dev.braidmq.compat.grpc.Server.body;
import static dev.braidmq.compat.grpc.Server.group;
import static dev.braidmq.compat.grpc.Server.groupThatRetries;
import static dev.braidmq.compat.grpc.Server.message;
import static dev.braidmq.compat.grpc.Server.receiver;
import static dev.braidmq.compat.grpc.Server.send;
import static dev.braidmq.compat.grpc.Server.topic;
import static org.apache.rocketmq.client.apis.consumer.FilterExpression.SUB_ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.consumer.FilterExpressionType;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.junit.jupiter.api.Test;

class SimpleConsumerTest {
    @Test
    void consumersShareOneQueue() throws Exception {
        String topic = topic("NORMAL", 1);
        String group = group();
        send(topic, "a", "b", "c");

        assertThat(receiver(topic, group, SUB_ALL).bodies(1)).containsExactly("a");
        assertThat(receiver(topic, group, SUB_ALL).bodies(1)).containsExactly("b");
        assertThat(receiver(topic, group, SUB_ALL).bodies(1)).containsExactly("c");
    }

    @Test
    void everyGroupGetsEveryMessage() throws Exception {
        String topic = topic("NORMAL", 4);
        send(topic, "a", "b", "c");

        assertThat(receiver(topic).bodies(3)).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(receiver(topic).bodies(3)).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    void aMessageComesBackAfterItsInvisibilityTime() throws Exception {
        String topic = topic("NORMAL", 1);
        Receiver receiver = receiver(topic);
        send(topic, "forgotten");
        long before = System.nanoTime();
        MessageView first = receiver.take(1, Receiver.SHORTEST).get(0);

        MessageView again = receiver.next();
        assertThat(Duration.ofNanos(System.nanoTime() - before)).isGreaterThan(Receiver.SHORTEST.minusMillis(100));
        assertThat(again.getMessageId()).isEqualTo(first.getMessageId());
        assertThat(again.getTopic()).isEqualTo(topic);
        assertThat(again.getDeliveryAttempt()).isEqualTo(2);
    }

    @Test
    void anAcknowledgedMessageDoesNotComeBack() throws Exception {
        String topic = topic("NORMAL", 1);
        Receiver receiver = receiver(topic);
        send(topic, "done", "forgotten");
        receiver.consumer().ack(receiver.take(2, Receiver.SHORTEST).get(0));

        assertThat(receiver.bodies(1)).containsExactly("forgotten");
        assertThat(receiver.poll()).isEmpty();
    }

    @Test
    void theInvisibilityTimeCanBeShortened() throws Exception {
        String topic = topic("NORMAL", 1);
        Receiver receiver = receiver(topic);
        send(topic, "soon");
        receiver.consumer().changeInvisibleDuration(receiver.next(), Duration.ofSeconds(1));

        assertThat(receiver.next().getDeliveryAttempt()).isEqualTo(2);
    }

    @Test
    void theInvisibilityTimeCanBeExtended() throws Exception {
        String topic = topic("NORMAL", 1);
        Receiver receiver = receiver(topic);
        send(topic, "extended", "forgotten");
        MessageView extended = receiver.take(2, Receiver.SHORTEST).get(0);
        receiver.consumer().changeInvisibleDuration(extended, Receiver.LONG);

        assertThat(receiver.bodies(1)).containsExactly("forgotten");
        assertThat(receiver.poll()).isEmpty();
        receiver.consumer().ack(extended);
    }

    @Test
    void aMessageThatIsNeverAcknowledgedBecomesADeadLetter() throws Exception {
        String topic = topic("NORMAL", 1);
        String group = groupThatRetries(1, false);
        Receiver deadLetters = receiver(topic("%DLQ%" + group, "NORMAL", 1));
        Receiver receiver = receiver(topic, group, SUB_ALL);
        send(topic, "poison");
        for (int attempt = 1; attempt <= 2; attempt++) {
            MessageView got = receiver.next();
            assertThat(got.getDeliveryAttempt()).isEqualTo(attempt);
            receiver.consumer().changeInvisibleDuration(got, Duration.ofSeconds(1));
        }

        await().until(() -> {
            assertThat(receiver.poll()).isEmpty();
            return deadLetters.poll().contains("poison");
        });
    }

    @Test
    void aMessageGroupWaitsForTheMessageBefore() throws Exception {
        String topic = topic("FIFO", 2);
        Receiver receiver = receiver(topic, groupThatRetries(16, true), SUB_ALL);
        PRODUCER.send(message(topic, "first").setMessageGroup("order-1").build());
        MessageView first = receiver.next();
        PRODUCER.send(message(topic, "second").setMessageGroup("order-1").build());

        assertThat(first.getMessageGroup()).contains("order-1");
        assertThat(receiver.poll()).isEmpty();
        receiver.consumer().ack(first);
        assertThat(body(receiver.next())).isEqualTo("second");
    }

    @Test
    void tagsFilter() throws Exception {
        String topic = topic("NORMAL", 1);
        send(topic, "untagged");
        for (String tag : List.of("red", "green", "blue")) {
            PRODUCER.send(message(topic, tag).setTag(tag).build());
        }

        assertThat(receiver(topic, group(), new FilterExpression("red || blue")).bodies(2))
                .containsExactly("red", "blue");
    }

    @Test
    void sqlFilters() throws Exception {
        String topic = topic("NORMAL", 1);
        Receiver receiver = receiver(topic, group(), sql("price BETWEEN 10 AND 20 AND TAGS = 'new'"));
        for (String price : List.of("5", "10", "25", "20")) {
            PRODUCER.send(message(topic, "old")
                    .setTag("old")
                    .addProperty("price", price)
                    .build());
            PRODUCER.send(message(topic, price)
                    .setTag("new")
                    .addProperty("price", price)
                    .build());
        }

        assertThat(receiver.bodies(2)).containsExactly("10", "20");
    }

    @Test
    void aFilterThatIsNotSqlIsRefused() throws Exception {
        String topic = topic("NORMAL", 1);
        String group = group();

        // RocketMQ refuses the receive, and Braid the consumer's start.
        assertThatThrownBy(() -> receiver(topic, group, sql("price >")).poll())
                .satisfiesAnyOf(
                        refusal -> assertThat(refusal).hasStackTraceContaining("response-code="),
                        refusal -> assertThat(refusal).hasStackTraceContaining("SQL92 filter is not valid"));
    }

    private static FilterExpression sql(String expression) {
        return new FilterExpression(expression, FilterExpressionType.SQL92);
    }
}
