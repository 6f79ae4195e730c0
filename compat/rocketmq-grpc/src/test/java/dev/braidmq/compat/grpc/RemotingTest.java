package dev.braidmq.compat.grpc;

import static dev.braidmq.compat.grpc.Server.ADMIN;
import static dev.braidmq.compat.grpc.Server.PRODUCER;
import static dev.braidmq.compat.grpc.Server.await;
import static dev.braidmq.compat.grpc.Server.body;
import static dev.braidmq.compat.grpc.Server.group;
import static dev.braidmq.compat.grpc.Server.message;
import static dev.braidmq.compat.grpc.Server.receiver;
import static dev.braidmq.compat.grpc.Server.topic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.SendReceipt;
import org.apache.rocketmq.client.consumer.DefaultLitePullConsumer;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;

/** Messages that cross between the gRPC client and the remoting one. */
class RemotingTest {
    private static final String MESSAGE_GROUP = "__SHARDINGKEY";

    @Test
    void aRemotingConsumerGetsKeysAndTheMessageGroup() throws Exception {
        String topic = topic("FIFO", 1);
        SendReceipt receipt = PRODUCER.send(message(topic, "x")
                .setTag("paid")
                .setKeys("order-1")
                .setMessageGroup("customer-2")
                .addProperty("region", "north")
                .build());
        DefaultLitePullConsumer consumer = new DefaultLitePullConsumer(group());
        consumer.setNamesrvAddr(Server.NAME_SERVER);
        consumer.start();
        consumer.assign(consumer.fetchMessageQueues(topic));

        MessageExt got =
                await().until(consumer::poll, batch -> !batch.isEmpty()).get(0);
        assertThat(got.getMsgId()).isEqualTo(receipt.getMessageId().toString());
        assertThat(got.getTags()).isEqualTo("paid");
        assertThat(got.getKeys()).isEqualTo("order-1");
        assertThat(got.getProperties())
                .containsEntry(MESSAGE_GROUP, "customer-2")
                .containsEntry("region", "north");
        consumer.shutdown();
    }

    @Test
    void aRemotingProducersCompressedMessageArrivesWithKeysAndTheMessageGroup() throws Exception {
        String topic = topic("FIFO", 1);
        String body = "compressible ".repeat(1000);
        DefaultMQProducer producer = new DefaultMQProducer(Server.newName());
        producer.setNamesrvAddr(Server.NAME_SERVER);
        producer.start();
        Message message = new Message(topic, "paid", "order-1 customer-2", body.getBytes(UTF_8));
        message.getProperties().put(MESSAGE_GROUP, "customer-2");
        String id = producer.send(message, Server.PATIENCE.toMillis()).getMsgId();
        producer.shutdown();

        MessageView got = receiver(topic).next();
        assertThat(body(got)).isEqualTo(body);
        assertThat(got.getMessageId()).hasToString(id);
        assertThat(got.getKeys()).containsExactlyInAnyOrder("order-1", "customer-2");
        assertThat(got.getMessageGroup()).contains("customer-2");
    }

    @Test
    void aMessageIsFoundByEachOfItsKeys() throws Exception {
        String topic = topic("NORMAL", 4);
        PRODUCER.send(message(topic, "x").setKeys("order-1", "customer-2").build());

        for (String key : List.of("order-1", "customer-2")) {
            await().ignoreExceptions()
                    .until(() -> ADMIN.queryMessage(topic, key, 8, 0, Long.MAX_VALUE)
                                    .getMessageList()
                                    .size()
                            == 1);
        }
    }
}
