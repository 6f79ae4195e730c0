package dev.braidmq.compat.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class ShopTest {
    @Autowired
    RabbitTemplate template;

    @Autowired
    AmqpAdmin admin;

    @Test
    void listenerHandlesEveryOrderOnce() {
        var expected = new ArrayList<Object>();
        for (int i = 0; i < 50; i++) {
            template.convertAndSend(Shop.EXCHANGE, "order.new", "item " + i);
            expected.add("shipped item " + i);
        }

        // Spring spreads its publishes over several channels, so no order holds between them.
        assertThat(Stream.generate(() -> template.receiveAndConvert(Shop.SHIPPED))
                        .limit(expected.size()))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(admin.getQueueInfo(Shop.SHIPPED).getMessageCount()).isZero();
    }

    @Test
    void messageThatMakesTheListenerThrowIsDeadLettered() {
        template.convertAndSend(Shop.EXCHANGE, "order.new", " ");

        assertThat(template.receive(Shop.FAILED).getMessageProperties().getXDeathHeader())
                .singleElement()
                .satisfies(death -> {
                    assertThat(death.get("queue")).isEqualTo("shop.orders");
                    assertThat(death.get("reason")).isEqualTo("rejected");
                    assertThat(death.get("count")).isEqualTo(1L);
                });
    }

    @Test
    void anonymousQueueReceivesWhatItSubscribedTo() {
        template.convertAndSend(Shop.EXCHANGE, "price.tea.green", "a discount");

        assertThat(template.receiveAndConvert(Shop.NOTICES)).isEqualTo("noticed a discount");
    }

    @Test
    void requestIsAnsweredThroughDirectReplyTo() {
        assertThat(template.convertSendAndReceive(Shop.QUOTES, "tea")).isEqualTo("TEA");
    }

    @Test
    void unroutableMessageIsReturnedAndConfirmed() throws Exception {
        var correlation = new CorrelationData();
        template.convertAndSend(Shop.EXCHANGE, "nobody.listens", "lost", correlation);

        assertThat(correlation.getFuture().get(30, SECONDS).isAck()).isTrue();
        assertThat(correlation.getReturned().getReplyText()).isEqualTo("NO_ROUTE");
    }

    @Test
    void adminSeesTheListenerAndNoMissingQueue() {
        assertThat(admin.getQueueInfo(Shop.QUOTES).getConsumerCount()).isEqualTo(1);
        assertThat(admin.getQueueInfo("shop.missing")).isNull();
    }
}
