package dev.braidmq.compat.amqp10;

import static com.rabbitmq.client.amqp.Management.QueueType.QUORUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import java.util.Map;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** JMS cannot declare a queue, so RabbitMQ's client does. */
class JmsTest extends WithConnection {
    private static final long PATIENCE_MILLIS = PATIENCE_SECONDS * 1000L;

    private final JmsConnectionFactory factory = new JmsConnectionFactory("amqp://127.0.0.1:" + PORT);
    private JMSContext context;
    private Queue queue;

    @BeforeEach
    void open() {
        context = factory.createContext("guest", "guest");
        queue = context.createQueue("/queues/" + declare(name, QUORUM));
    }

    @AfterEach
    void close() {
        context.close();
    }

    @Test
    void eachKindOfBodyArrivesWithItsHeaders() throws Exception {
        var producer = context.createProducer()
                .setJMSCorrelationID("c")
                .setJMSType("order")
                .setProperty("count", 3);
        producer.send(queue, "text").send(queue, new byte[] {1, 2}).send(queue, Map.<String, Object>of("k", 1L));
        var stream = context.createStreamMessage();
        stream.writeInt(5);
        producer.send(queue, stream);

        var consumer = context.createConsumer(queue);
        var text = consumer.receive(PATIENCE_MILLIS);
        assertThat(text.getBody(String.class)).isEqualTo("text");
        assertThat(text.getJMSCorrelationID()).isEqualTo("c");
        assertThat(text.getJMSType()).isEqualTo("order");
        assertThat(text.getObjectProperty("count")).isEqualTo(3);
        assertThat(text.getJMSRedelivered()).isFalse();
        assertThat(consumer.receiveBody(byte[].class, PATIENCE_MILLIS)).containsExactly(1, 2);
        assertThat((Map<?, ?>) consumer.receiveBody(Map.class, PATIENCE_MILLIS)).isEqualTo(Map.of("k", 1L));
        assertThat(((StreamMessage) consumer.receive(PATIENCE_MILLIS)).readInt())
                .isEqualTo(5);
    }

    @Test
    void anEmptyQueueGivesNothingAndThenWhatIsSent() {
        var consumer = context.createConsumer(queue);
        assertThat(consumer.receiveNoWait()).isNull();
        context.createProducer().send(queue, "later");
        assertThat(consumer.receiveBody(String.class, PATIENCE_MILLIS)).isEqualTo("later");
    }

    @Test
    void whatIsNotAcknowledgedIsRedelivered() throws Exception {
        context.createProducer().send(queue, "acknowledged").send(queue, "not");
        try (var careless = factory.createContext("guest", "guest", JMSContext.CLIENT_ACKNOWLEDGE)) {
            var consumer = careless.createConsumer(queue);
            consumer.receive(PATIENCE_MILLIS).acknowledge();
            assertThat(consumer.receive(PATIENCE_MILLIS)).isNotNull();
        }

        var again = context.createConsumer(queue).receive(PATIENCE_MILLIS);
        assertThat(again.getBody(String.class)).isEqualTo("not");
        assertThat(again.getJMSRedelivered()).isTrue();
    }

    @Test
    void aListenerRepliesToATemporaryQueue() {
        var replies = context.createTemporaryQueue();
        try (var server = factory.createContext("guest", "guest")) {
            server.createConsumer(queue).setMessageListener(request -> {
                try {
                    server.createProducer().send(request.getJMSReplyTo(), "re: " + request.getBody(String.class));
                } catch (JMSException e) {
                    throw new IllegalStateException(e);
                }
            });
            context.createProducer().setJMSReplyTo(replies).send(queue, "ping");
            assertThat(context.createConsumer(replies).receiveBody(String.class, PATIENCE_MILLIS))
                    .isEqualTo("re: ping");
        }
    }

    @Test
    void aQueueWithAPlainNameIsMadeWhenItIsRead() throws Exception {
        var plain = context.createQueue(name + "-plain");
        var consumer = context.createConsumer(plain);
        try (var sender = factory.createConnection("guest", "guest")) {
            var session = sender.createSession();
            session.createProducer(plain).send(session.createTextMessage("hello"));
        }
        assertThat(consumer.receiveBody(String.class, PATIENCE_MILLIS)).isEqualTo("hello");
    }

    @Test
    void aBrowserAndASelectorAreRefusedAndTakeNothing() {
        context.createProducer().send(queue, "kept");
        assertThatThrownBy(() -> context.createBrowser(queue).getEnumeration())
                .hasMessageContaining("amqp:not-implemented");
        assertThatThrownBy(() -> context.createConsumer(queue, "colour = 'red'"))
                .hasMessageContaining("amqp:not-implemented");
        assertThat(context.createConsumer(queue).receiveBody(String.class, PATIENCE_MILLIS))
                .isEqualTo("kept");
    }

    @Test
    void refusalsBecomeTheExceptionsOfJms() {
        assertThatThrownBy(() -> context.createConsumer(context.createQueue("/queues/" + name + "-missing")))
                .isInstanceOf(InvalidDestinationRuntimeException.class);
        assertThatThrownBy(() ->
                        context.createContext(JMSContext.SESSION_TRANSACTED).createProducer())
                .isInstanceOf(JMSRuntimeException.class)
                .hasMessageContaining("amqp:not-implemented");
        assertThatThrownBy(() -> factory.createContext("guest", "wrong").start())
                .isInstanceOf(JMSSecurityRuntimeException.class);
    }
}
