package dev.braidmq.compat.grpc;

import static dev.braidmq.compat.grpc.Server.PRODUCER;
import static dev.braidmq.compat.grpc.Server.await;
import static dev.braidmq.compat.grpc.Server.body;
import static dev.braidmq.compat.grpc.Server.message;
import static dev.braidmq.compat.grpc.Server.receiver;
import static dev.braidmq.compat.grpc.Server.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.client.apis.ClientException;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.client.apis.producer.SendReceipt;
import org.apache.rocketmq.client.apis.producer.Transaction;
import org.apache.rocketmq.client.apis.producer.TransactionResolution;
import org.junit.jupiter.api.Test;

class SendingTest {
    @Test
    void aMessageArrivesWithAllItsFields() throws Exception {
        String topic = topic("NORMAL", 4);
        long before = System.currentTimeMillis();
        SendReceipt receipt = PRODUCER.send(message(topic, "grüß")
                .setTag("paid")
                .setKeys("order-1", "customer-2")
                .addProperty("region", "north")
                .build());

        MessageView got = receiver(topic).next();
        assertThat(body(got)).isEqualTo("grüß");
        assertThat(got.getMessageId()).isEqualTo(receipt.getMessageId());
        assertThat(got.getTopic()).isEqualTo(topic);
        assertThat(got.getTag()).contains("paid");
        assertThat(got.getKeys()).containsExactlyInAnyOrder("order-1", "customer-2");
        assertThat(got.getProperties()).containsEntry("region", "north");
        assertThat(got.getMessageGroup()).isEmpty();
        assertThat(got.getDeliveryTimestamp()).isEmpty();
        assertThat(got.getDeliveryAttempt()).isEqualTo(1);
        assertThat(got.getBornHost()).isNotEmpty();
        assertThat(got.getBornTimestamp()).isBetween(before, System.currentTimeMillis());
    }

    @Test
    void aLargeBodyArrivesWhole() throws Exception {
        String topic = topic("NORMAL", 1);
        byte[] body = new byte[3 << 20];
        new Random(1).nextBytes(body);
        PRODUCER.send(message(topic, "replaced").setBody(body).build());

        assertThat(receiver(topic).next().getBody()).isEqualTo(ByteBuffer.wrap(body));
    }

    @Test
    void aTopicTakesOnlyItsTypeOfMessage() throws Exception {
        String topic = topic("NORMAL", 1);

        assertThatThrownBy(() ->
                        PRODUCER.send(message(topic, "x").setMessageGroup("a").build()))
                .hasMessageContaining("not match");
    }

    @Test
    void aDelayedMessageWaitsForItsTime() throws Exception {
        String topic = topic("DELAY", 2);
        Receiver receiver = receiver(topic);
        long due = System.currentTimeMillis() + 4000;
        PRODUCER.send(message(topic, "later").setDeliveryTimestamp(due).build());

        MessageView got = receiver.next();
        // RocketMQ rounds the time down to a second, and may take off one more.
        assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(due - 2000);
        assertThat(got.getDeliveryTimestamp()).contains(due);
    }

    @Test
    void aRecalledMessageNeverArrives() throws Exception {
        String topic = topic("DELAY", 1);
        Receiver receiver = receiver(topic);
        long due = System.currentTimeMillis() + 15_000;
        SendReceipt recalled = PRODUCER.send(
                message(topic, "recalled").setDeliveryTimestamp(due).build());
        assertThat(PRODUCER.recallMessage(topic, recalled.getRecallHandle()).getMessageId())
                .isEqualTo(recalled.getMessageId());
        PRODUCER.send(message(topic, "kept").setDeliveryTimestamp(due + 1000).build());

        assertThat(body(receiver.next())).isEqualTo("kept");
    }

    @Test
    void aRecallNeedsAHandleOfThatTopic() throws Exception {
        String topic = topic("DELAY", 1);
        String other = topic("DELAY", 1);
        SendReceipt receipt = PRODUCER.send(message(topic, "x")
                .setDeliveryTimestamp(System.currentTimeMillis() + 600_000)
                .build());

        assertThatThrownBy(() -> PRODUCER.recallMessage(topic, "nonsense")).isInstanceOf(ClientException.class);
        assertThatThrownBy(() -> PRODUCER.recallMessage(other, receipt.getRecallHandle()))
                .isInstanceOf(ClientException.class);
    }

    @Test
    void onlyACommittedTransactionArrives() throws Exception {
        String topic = topic("TRANSACTION", 1);
        Receiver receiver = receiver(topic);
        Producer producer = Server.start(
                Server.producer().setTopics(topic).setTransactionChecker(message -> TransactionResolution.UNKNOWN)
                        ::build);
        Transaction rolledBack = begin(producer, topic, "rolled back");
        Transaction committed = begin(producer, topic, "committed");
        rolledBack.rollback();
        assertThat(receiver.poll()).isEmpty();
        committed.commit();

        assertThat(body(receiver.next())).isEqualTo("committed");
        assertThat(receiver.poll()).isEmpty();
    }

    @Test
    void theProducerIsAskedAboutAnOpenTransaction() throws Exception {
        String topic = topic("TRANSACTION", 1);
        Set<String> asked = ConcurrentHashMap.newKeySet();
        Producer producer = Server.start(Server.producer().setTopics(topic).setTransactionChecker(message -> {
            asked.add(body(message));
            return body(message).equals("yes") ? TransactionResolution.COMMIT : TransactionResolution.ROLLBACK;
        })::build);
        begin(producer, topic, "no");
        begin(producer, topic, "yes");

        Receiver receiver = receiver(topic);
        assertThat(body(receiver.next())).isEqualTo("yes");
        await().until(() -> asked.equals(Set.of("no", "yes")));
        assertThat(receiver.poll()).isEmpty();
    }

    private static Transaction begin(Producer producer, String topic, String body) throws ClientException {
        Transaction transaction = producer.beginTransaction();
        producer.send(message(topic, body).build(), transaction);
        return transaction;
    }
}
