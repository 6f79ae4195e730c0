package dev.braidmq.rocketmq.grpc;

import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.rocketmq.grpc.GrpcClients.PROVIDER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.apis.consumer.ConsumeResult;
import org.apache.rocketmq.client.apis.consumer.FilterExpression;
import org.apache.rocketmq.client.apis.consumer.FilterExpressionType;
import org.apache.rocketmq.client.apis.message.MessageBuilder;
import org.apache.rocketmq.client.apis.message.MessageView;
import org.apache.rocketmq.client.apis.producer.Producer;
import org.apache.rocketmq.client.apis.producer.TransactionResolution;
import org.junit.jupiter.api.Test;

/** RocketMQ 5's Java client at its defaults, so over TLS, on a broker that has no certificate. */
class JavaClientTest extends WithGrpc {
    @Test
    void aSimpleConsumerGetsWhatItsFilterTakesWithAllItsFields() throws Exception {
        var producer = grpcProducer();
        producer.send(to("small").addProperty("price", "1").build());
        var receipt = producer.send(to("large")
                .setTag("paid")
                .setKeys("k1", "k2")
                .setMessageGroup("order-1")
                .addProperty("price", "100")
                .build());
        var consumer = keep(PROVIDER.newSimpleConsumerBuilder()
                .setClientConfiguration(GrpcClients.at(port()).build())
                .setConsumerGroup("g")
                .setAwaitDuration(Duration.ofSeconds(30))
                .setSubscriptionExpressions(Map.of("t", new FilterExpression("price > 10", FilterExpressionType.SQL92)))
                .build());

        var first = consumer.receive(10, Duration.ofMinutes(10));
        assertThat(first).map(JavaClientTest::body).containsExactly("large");
        assertThat(first.get(0).getMessageId()).isEqualTo(receipt.getMessageId());
        assertThat(first.get(0).getTag()).contains("paid");
        assertThat(first.get(0).getKeys()).containsExactly("k1", "k2");
        assertThat(first.get(0).getMessageGroup()).contains("order-1");
        assertThat(first.get(0).getProperties()).isEqualTo(Map.of("price", "100"));

        consumer.changeInvisibleDuration(first.get(0), Duration.ZERO);
        var again = consumer.receive(10, Duration.ofMinutes(10)).get(0);
        assertThat(again.getDeliveryAttempt()).isEqualTo(2);
        consumer.ack(again);
    }

    @Test
    void aPushConsumerRetriesAndAProducerIsAskedAboutItsTransaction() throws Exception {
        var seen = new CopyOnWriteArrayList<String>();
        var producer = grpcProducer();
        producer.send(to("open").build(), producer.beginTransaction());
        var rolledBack = producer.beginTransaction();
        producer.send(to("rolled back").build(), rolledBack);
        rolledBack.rollback();
        keep(PROVIDER.newPushConsumerBuilder()
                .setClientConfiguration(GrpcClients.at(port()).build())
                .setConsumerGroup("g")
                .setSubscriptionExpressions(Map.of("t", FilterExpression.SUB_ALL))
                .setMessageListener(message -> {
                    seen.add(body(message) + " " + message.getDeliveryAttempt());
                    return message.getDeliveryAttempt() == 1 ? ConsumeResult.FAILURE : ConsumeResult.SUCCESS;
                })
                .build());

        broker.advance(Duration.ofSeconds(7));

        eventually(() -> assertThat(seen).isNotEmpty());
        eventually(() -> {
            // The second that a first retry waits begins when the client has reported the failure.
            broker.advance(Duration.ofMillis(seen.size() == 1 ? 1000 : 0));
            assertThat(seen).containsExactly("open 1", "open 2");
        });
    }

    private Producer grpcProducer() throws Exception {
        return keep(PROVIDER.newProducerBuilder()
                .setClientConfiguration(GrpcClients.at(port()).build())
                .setTopics("t")
                .setTransactionChecker(message ->
                        body(message).equals("open") ? TransactionResolution.COMMIT : TransactionResolution.UNKNOWN)
                .build());
    }

    private static MessageBuilder to(String body) {
        return PROVIDER.newMessageBuilder().setTopic("t").setBody(bytes(body));
    }

    private static String body(MessageView message) {
        return UTF_8.decode(message.getBody()).toString();
    }
}
