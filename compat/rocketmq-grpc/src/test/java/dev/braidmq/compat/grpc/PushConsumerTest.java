package dev.braidmq.compat.grpc;

import static dev.braidmq.compat.grpc.Server.ADMIN;
import static dev.braidmq.compat.grpc.Server.PRODUCER;
import static dev.braidmq.compat.grpc.Server.await;
import static dev.braidmq.compat.grpc.Server.body;
import static dev.braidmq.compat.grpc.Server.group;
import static dev.braidmq.compat.grpc.Server.groupThatRetries;
import static dev.braidmq.compat.grpc.Server.message;
import static dev.braidmq.compat.grpc.Server.push;
import static dev.braidmq.compat.grpc.Server.receiver;
import static dev.braidmq.compat.grpc.Server.topic;
import static org.apache.rocketmq.client.apis.consumer.FilterExpression.SUB_ALL;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.apis.consumer.ConsumeResult;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.SendReceipt;
import org.junit.jupiter.api.Test;

class PushConsumerTest {
    private final List<MessageView> seen = new CopyOnWriteArrayList<>();

    @Test
    void allThatIsSentArrivesAndLeavesNoLag() throws Exception {
        String topic = topic("NORMAL", 4);
        String group = group();
        push(topic, group, SUB_ALL, message -> note(message, true));
        List<String> bodies = IntStream.range(0, 200).mapToObj(String::valueOf).toList();
        bodies.stream()
                .map(body -> PRODUCER.sendAsync(message(topic, body).build()))
                .toList()
                .forEach(CompletableFuture::join);

        await().until(() -> seen.size() >= bodies.size());
        assertThat(seen).extracting(Server::body).containsExactlyInAnyOrderElementsOf(bodies);
        await().until(() -> ADMIN.examineConsumeStats(group, topic).getOffsetTable().values().stream()
                        .mapToLong(queue -> queue.getConsumerOffset())
                        .sum()
                == bodies.size());
    }

    @Test
    void tagsFilter() throws Exception {
        String topic = topic("NORMAL", 1);
        push(topic, group(), new FilterExpression("wanted"), message -> note(message, true));
        for (String tag : List.of("other", "wanted")) {
            PRODUCER.send(message(topic, tag).setTag(tag).build());
        }

        await().until(() -> seen.stream().map(Server::body).anyMatch("wanted"::equals));
        assertThat(seen).hasSize(1);
    }

    @Test
    void aFailedMessageIsRetried() throws Exception {
        String topic = topic("NORMAL", 1);
        push(topic, groupThatRetries(5, false), SUB_ALL, message -> note(message, seen.size() == 2));
        SendReceipt receipt = PRODUCER.send(message(topic, "x").setTag("t").build());

        await().until(() -> seen.size() >= 3);
        assertThat(seen).extracting(MessageView::getDeliveryAttempt).containsExactly(1, 2, 3);
        assertThat(seen).extracting(MessageView::getMessageId).containsOnly(receipt.getMessageId());
        assertThat(seen.get(2).getTag()).contains("t");
    }

    @Test
    void aMessageThatAlwaysFailsBecomesADeadLetter() throws Exception {
        String topic = topic("NORMAL", 1);
        String group = groupThatRetries(1, false);
        Receiver deadLetters = receiver(topic("%DLQ%" + group, "NORMAL", 1));
        push(topic, group, SUB_ALL, message -> note(message, false));
        SendReceipt receipt =
                PRODUCER.send(message(topic, "poison").setKeys("order-1").build());

        MessageView dead = deadLetters.next();
        assertThat(body(dead)).isEqualTo("poison");
        assertThat(dead.getMessageId()).isEqualTo(receipt.getMessageId());
        assertThat(dead.getKeys()).containsExactly("order-1");
        assertThat(seen).extracting(MessageView::getDeliveryAttempt).containsExactly(1, 2);
    }

    @Test
    void eachMessageGroupArrivesInOrder() throws Exception {
        String topic = topic("FIFO", 4);
        push(topic, groupThatRetries(16, true), SUB_ALL, message -> note(message, true));
        List<String> keys = List.of("a", "b", "c", "d", "e");
        List<String> bodies = IntStream.range(0, 12).mapToObj(String::valueOf).toList();
        for (String body : bodies) {
            for (String key : keys) {
                PRODUCER.send(message(topic, body).setMessageGroup(key).build());
            }
        }

        await().until(() -> seen.size() >= keys.size() * bodies.size());
        for (String key : keys) {
            assertThat(seen)
                    .filteredOn(
                            message -> message.getMessageGroup().orElseThrow().equals(key))
                    .extracting(Server::body)
                    .isEqualTo(bodies);
        }
    }

    @Test
    void aMessageGroupGoesOnOnceItsFailingMessageIsADeadLetter() throws Exception {
        String topic = topic("FIFO", 1);
        String group = groupThatRetries(1, true);
        Receiver deadLetters = receiver(topic("%DLQ%" + group, "NORMAL", 1));
        push(topic, group, SUB_ALL, message -> note(message, body(message).equals("next")));
        for (String body : List.of("poison", "next")) {
            PRODUCER.send(message(topic, body).setMessageGroup("order-1").build());
        }

        assertThat(body(deadLetters.next())).isEqualTo("poison");
        await().until(() -> seen.size() >= 3);
        assertThat(seen).extracting(Server::body).containsExactly("poison", "poison", "next");
    }

    private ConsumeResult note(MessageView message, boolean succeeds) {
        seen.add(message);
        return succeeds ? ConsumeResult.SUCCESS : ConsumeResult.FAILURE;
    }
}
