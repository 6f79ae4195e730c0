package dev.braidmq.amqp10.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.amqp.AmqpException;
import com.rabbitmq.client.amqp.Management;
import com.rabbitmq.client.amqp.Management.QueueInfo;
import dev.braidmq.amqp10.WithAmqp10;
import dev.braidmq.broker.fixture.Messages;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The requests of RabbitMQ's client, whose effects a client of AMQP 0-9-1 sees. */
class ManagementNodeTest extends WithAmqp10 {
    private Management management;

    @BeforeEach
    void open() {
        management = rabbit().management();
    }

    @Test
    void queuesAreDeclaredDescribedPurgedAndDeleted() throws Exception {
        String name = "é/a b+%";
        management.queue(name).maxLength(5).quorum().queue().declare();
        client.queue(name, Map.of("x-queue-type", "quorum", "x-max-length", 5));
        client.fill(name, "a", "b");
        channel.queueDeclare("theirs", false, true, true, null);

        var info = management.queueInfo(name);

        assertThat(info)
                .extracting(
                        QueueInfo::name,
                        QueueInfo::type,
                        QueueInfo::durable,
                        QueueInfo::messageCount,
                        QueueInfo::consumerCount)
                .containsExactly(name, Management.QueueType.QUORUM, true, 2L, 0);
        assertThat(info.arguments()).containsEntry("x-max-length", 5L);
        assertThat(info.members()).containsExactly(info.leader());
        assertThat(management.queueInfo("theirs").exclusive()).isTrue();
        assertThat(management.queuePurge(name).messageCount()).isEqualTo(2);
        management.queueDelete(name);
        assertThat(client.hasQueue(name)).isFalse();
    }

    @Test
    void aBindingIsRemovedWhateverTheWidthsOfItsNumbers() throws Exception {
        management.exchange("x").type("headers").declare();
        management.exchange("inner").type("fanout").declare();
        client.boundQueue("q", "inner", "");
        Map<String, Object> mixed = Map.of("int", 1, "long", 2L);
        management
                .binding()
                .sourceExchange("x")
                .destinationExchange("inner")
                .key("a b")
                .arguments(mixed)
                .bind();
        management
                .binding()
                .sourceExchange("x")
                .destinationExchange("inner")
                .key("a b")
                .argument("other", "kept")
                .bind();
        client.publish("x", "", Messages.withHeaders(mixed), "bound");

        management
                .unbind()
                .sourceExchange("x")
                .destinationExchange("inner")
                .key("a b")
                .arguments(mixed)
                .unbind();

        client.publish("x", "", Messages.withHeaders(mixed), "unbound");
        client.publish("x", "", Messages.withHeaders(Map.of("other", "kept")), "kept");
        assertThat(client.drain("q")).containsExactly("bound", "kept");
        management
                .unbind()
                .sourceExchange("inner")
                .destinationQueue("q")
                .key("")
                .unbind();
        assertThat(client.routes("inner", "")).isFalse();
        management.exchangeDelete("x");
        assertThat(client.hasExchange("x")).isFalse();
    }

    @Test
    void refusalsHaveRabbitMqsStatusCodesAndLeaveTheLinkOpen() throws Exception {
        client.queue("q");
        client.queue("stream", Map.of("x-queue-type", "stream"));

        assertThatThrownBy(() -> management.queueInfo("none"))
                .isInstanceOf(AmqpException.AmqpEntityDoesNotExistException.class);
        assertThatThrownBy(() -> management.queue("q").maxLength(1).declare())
                .hasMessageContainingAll("409", "x-max-length");
        assertThatThrownBy(() -> management.queue("amq.mine").declare())
                .hasMessageContainingAll("403", "reserved prefix");
        assertThatThrownBy(() -> management.queue("n".repeat(256)).declare())
                .hasMessageContainingAll("400", "255 bytes");
        assertThatThrownBy(() -> management.queuePurge("stream")).hasMessageContaining("400");
        assertThatThrownBy(() -> management.exchange("amq.direct").type("topic").declare())
                .hasMessageContaining("409");
        assertThatThrownBy(() -> management.exchange("x").type("other").declare())
                .hasMessageContaining("400");
        assertThatThrownBy(() -> management.exchangeDelete("amq.direct")).hasMessageContaining("403");
        assertThatThrownBy(() -> management
                        .binding()
                        .sourceExchange("none")
                        .destinationQueue("q")
                        .bind())
                .hasMessageContaining("no exchange 'none'");
        assertThat(management.queueInfo("q").messageCount()).isZero();
    }
}
