package dev.braidmq.compat.spring;

import java.util.Locale;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.ExchangeTypes;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.Argument;
import org.springframework.amqp.rabbit.annotation.Exchange;
import org.springframework.amqp.rabbit.annotation.Queue;
import org.springframework.amqp.rabbit.annotation.QueueBinding;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.handler.annotation.SendTo;

/** Listeners of the three usual kinds: a work queue with dead letters, a subscriber, and a request handler. */
@SpringBootApplication
public class Shop {
    static final String EXCHANGE = "shop";
    static final String SHIPPED = "shop.shipped";
    static final String FAILED = "shop.failed";
    static final String NOTICES = "shop.notices";
    static final String QUOTES = "shop.quotes";

    @Bean
    Declarables outcomes() {
        return new Declarables(
                QueueBuilder.durable(SHIPPED).build(),
                QueueBuilder.durable(FAILED).build(),
                QueueBuilder.durable(NOTICES).build());
    }

    @RabbitListener(
            bindings =
                    @QueueBinding(
                            value =
                                    @Queue(
                                            name = "shop.orders",
                                            arguments = {
                                                @Argument(name = "x-queue-type", value = "quorum"),
                                                @Argument(name = "x-dead-letter-exchange", value = ""),
                                                @Argument(name = "x-dead-letter-routing-key", value = FAILED)
                                            }),
                            exchange = @Exchange(name = EXCHANGE, type = ExchangeTypes.TOPIC),
                            key = "order.*"))
    @SendTo(SHIPPED)
    String ship(String item) {
        if (item.isBlank()) {
            throw new IllegalArgumentException("the order names no item");
        }
        return "shipped " + item;
    }

    @RabbitListener(
            bindings =
                    @QueueBinding(
                            value = @Queue,
                            exchange = @Exchange(name = EXCHANGE, type = ExchangeTypes.TOPIC),
                            key = "price.#"))
    @SendTo(NOTICES)
    String notice(String change) {
        return "noticed " + change;
    }

    @RabbitListener(queuesToDeclare = @Queue(QUOTES))
    String quote(String item) {
        return item.toUpperCase(Locale.ROOT);
    }
}
