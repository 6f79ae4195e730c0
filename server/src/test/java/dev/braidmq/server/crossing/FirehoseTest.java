package dev.braidmq.server.crossing;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.noise;
import static dev.braidmq.broker.fixture.Messages.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.braidmq.broker.fixture.Client;
import dev.braidmq.broker.fixture.Inbox;
import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.Server;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a traced vhost sends to amq.rabbitmq.trace. */
class FirehoseTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @Test
    void publishesAndDeliveriesAreCopiedInRabbitMqsForm() throws Exception {
        Client client = broker.client();
        client.boundQueue("q", "amq.direct", "k");
        Inbox traces = trace(client);
        var properties = PERSISTENT
                .builder()
                .headers(Map.of("n", (short) 1))
                .timestamp(Date.from(Instant.ofEpochSecond(5)))
                .build();

        client.publish("amq.direct", "k", properties, "m");
        client.requeue(client.get("q"));
        client.consume("q").next();

        String common = "{channel=1, connection=C, exchange_name=amq.direct, node=braid@localhost,"
                + " properties={delivery_mode=2, headers={n=1}, timestamp=5}, ";
        String end = ", routing_keys=[k], user=guest, vhost=/}";
        assertThat(List.of(describe(traces.next()), describe(traces.next()), describe(traces.next())))
                .containsExactly(
                        "publish.amq.direct " + common + "routed_queues=[q]" + end,
                        "deliver.q " + common + "redelivered=0" + end,
                        "deliver.q " + common + "redelivered=1" + end);
    }

    @Test
    void nothingIsTracedThatIsRefusedOrOfAnotherVhostOrAfterItIsOff() throws Exception {
        Client client = broker.client();
        broker.http().vhost("other");
        Inbox traces = trace(client);

        assertThat(client.attempt(own -> own.channel().basicPublish("amq.rabbitmq.log", "", null, new byte[1])))
                .startsWith("channel 403");
        Client other = broker.client("guest", "guest", "other");
        other.publish("", "nowhere", "elsewhere");
        client.publish("", "nowhere", "traced");
        broker.http().put("/api/vhosts/%2F", Map.of("tracing", false));
        client.publish("", "nowhere", "off");
        broker.http().put("/api/vhosts/%2F", Map.of("tracing", true));
        client.publish("", "nowhere", "on again");
        assertThat(traces.take(2)).containsExactly("traced", "on again");
        assertThat(other.hasExchange("amq.rabbitmq.log")).isFalse();

        broker.restart();
        assertThat(broker.http().get("/api/vhosts/%2F").get("tracing").asBoolean())
                .isFalse();
    }

    @Test
    void theLargestNamesHeadersAndBodiesStillFit() throws Exception {
        Client client = broker.client();
        String name = "q".repeat(255);
        client.queue(name);
        Inbox traces = trace(client);
        byte[] body = noise(MIB);

        client.publish("", name, withHeaders(Map.of("big", "x".repeat(130_900))), body);
        client.ack(client.get(name));

        assertThat(traces.next().getBody()).isEqualTo(body);
        Delivery delivered = traces.next();
        assertThat(delivered.getBody()).isEqualTo(body);
        assertThat(describe(delivered))
                .startsWith(("deliver." + name).substring(0, 255) + " ")
                .contains("properties={delivery_mode=2}");
    }

    @Test
    void aStreamAndADirectReplyAreTracedToo() throws Exception {
        Client client = broker.client();
        client.queue("s", Map.of("x-queue-type", "stream"));
        client.queue("requests");
        client.fill("s", "kept");
        Inbox replies = client.consumeWithoutAcks("amq.rabbitmq.reply-to");
        client.publish(
                "",
                "requests",
                PERSISTENT.builder().replyTo("amq.rabbitmq.reply-to").build(),
                "ask");
        String address = client.get("requests").getProperties().getReplyTo();
        Inbox traces = trace(client);

        client.consume("s", 1, Map.of("x-stream-offset", "first")).next();
        client.publish("", address, "answer");

        assertThat(replies.take(1)).containsExactly("answer");
        assertThat(traces.take(3)).containsExactly("kept", "answer", "answer");
    }

    private Inbox trace(Client client) throws Exception {
        client.boundQueue("traces", "amq.rabbitmq.trace", "#");
        broker.http().put("/api/vhosts/%2F", Map.of("tracing", true));
        return client.sibling().consumeWithoutAcks("traces");
    }

    private static String describe(Delivery trace) {
        Map<String, Object> headers = new TreeMap<>(trace.getProperties().getHeaders());
        headers.put("properties", new TreeMap<>((Map<?, ?>) headers.get("properties")));
        return trace.getEnvelope().getRoutingKey() + " "
                + headers.toString().replaceFirst("127.0.0.1:\\d+ -> 127.0.0.1:\\d+", "C");
    }
}
