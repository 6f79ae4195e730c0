package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.GetAckMode;
import com.rabbitmq.http.client.GetEncoding;
import com.rabbitmq.http.client.domain.BindingInfo;
import com.rabbitmq.http.client.domain.DeleteQueueParameters;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.InboundMessage;
import com.rabbitmq.http.client.domain.OutboundMessage;
import com.rabbitmq.http.client.domain.PolicyInfo;
import com.rabbitmq.http.client.domain.QueryParameters;
import com.rabbitmq.http.client.domain.QueueInfo;
import com.rabbitmq.http.client.domain.UserPermissions;
import com.rabbitmq.http.client.domain.VhostInfo;
import dev.braidmq.broker.fixture.Http;
import dev.braidmq.broker.fixture.Waiting;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** RabbitMQ's own Java client for the management API. */
class JavaClientTest extends WithApi {
    private Client hop;

    @BeforeEach
    void logIn() throws Exception {
        hop = new Client(
                URI.create("http://127.0.0.1:" + broker.address("http").getPort() + "/api/")
                        .toURL(),
                "guest",
                "guest");
    }

    @Test
    void overviewAddsUpWhatClientsDid() throws Exception {
        client.queue("q");
        client.fill("q", "a", "b", "c");
        client.ack(client.get("q"));
        client.get("q");

        var overview = hop.getOverview();

        assertThat(overview.getQueueTotals().getMessagesReady()).isEqualTo(1);
        assertThat(overview.getQueueTotals().getMessagesUnacknowledged()).isEqualTo(1);
        assertThat(overview.getMessageStats().getBasicPublish()).isEqualTo(3);
        assertThat(overview.getObjectTotals().getConnections()).isEqualTo(1);
        assertThat(overview.getListeners())
                .anyMatch(
                        listener -> listener.getPort() == broker.address("amqp").getPort());
        assertThat(hop.getNode(overview.getNode()).getDiskFree()).isPositive();
        assertThat(hop.getNodes()).hasSize(1);
        assertThat(hop.whoAmI().getTags()).containsExactly("administrator");
        hop.healthCheckClusterAlarms();
    }

    @Test
    void topologyIsMadeListedAndRemoved() {
        hop.declareExchange("/", "événements", new ExchangeInfo("topic", true, false));
        hop.declareQueue("/", "a/b c", new QueueInfo(true, false, false, Map.of("x-max-length", 5)));
        hop.bindQueue("/", "a/b c", "événements", "order.#");
        hop.bindExchange("/", "amq.fanout", "événements", "", Map.of("a", 1));

        assertThat(hop.getQueue("/", "a/b c").getArguments()).containsEntry("x-max-length", 5);
        assertThat(hop.getExchanges("/")).extracting(ExchangeInfo::getName).contains("", "amq.topic", "événements");
        assertThat(hop.getQueueBindings("/", "a/b c"))
                .extracting(BindingInfo::getSource)
                .containsExactly("", "événements");
        assertThat(hop.getBindingsBySource("/", "événements")).hasSize(2);
        assertThat(hop.getDefinitions().getBindings()).hasSize(2);

        hop.unbindQueue("/", "a/b c", "événements", "order.#");
        var between = hop.getExchangeBindingsBetween("/", "événements", "amq.fanout");
        hop.unbindExchange("/", "amq.fanout", "événements", between.get(0).getPropertiesKey());
        assertThat(hop.getBindings()).hasSize(1);
        hop.deleteQueue("/", "a/b c", new DeleteQueueParameters(true, true));
        hop.deleteExchange("/", "événements");
        assertThat(hop.getQueue("/", "a/b c")).isNull();
        assertThat(hop.getExchange("/", "événements")).isNull();
    }

    @Test
    void messagesArePublishedFetchedAndPurged() throws Exception {
        client.queue("q");
        var properties = Map.<String, Object>of("message_id", "m1", "headers", Map.of("n", 7));
        assertThat(hop.publish(
                        "/",
                        "amq.default",
                        "q",
                        new OutboundMessage().payload("привет").properties(properties)))
                .isTrue();
        assertThat(hop.publish("/", "amq.direct", "nowhere", new OutboundMessage().payload("x")))
                .isFalse();
        client.publish("", "q", null, new byte[] {-1, 0});
        client.fill("q", "third", "fourth");

        var looked = hop.get("/", "q", 2, GetAckMode.NACK_REQUEUE_TRUE, GetEncoding.AUTO);
        assertThat(looked).extracting(InboundMessage::getPayload).containsExactly("привет", "/wA=");
        assertThat(looked.get(0).getProperties()).isEqualTo(properties);
        assertThat(client.get("q").getProperties().getHeaders()).containsEntry("n", 7L);

        var taken = hop.get("/", "q", 2, GetAckMode.ACK_REQUEUE_FALSE, GetEncoding.AUTO, 2);
        assertThat(taken).extracting(InboundMessage::getPayload).containsExactly("/wA=", "th");
        assertThat(client.count("q")).isEqualTo(1);
        hop.purgeQueue("/", "q");
        assertThat(client.count("q")).isZero();
    }

    @Test
    void connectionsAreListedWithTheirChannelsAndConsumersAndClosed() throws Exception {
        client.queue("q");
        var worker = broker.client(broker.factory().newConnection("worker"));
        var closed = new CompletableFuture<ShutdownSignalException>();
        worker.connection().addShutdownListener(closed::complete);
        var inbox = worker.consume("q", 7, Map.of());
        client.fill("q", "a");
        inbox.next();

        var name = hop.getConnections().stream()
                .filter(connection ->
                        "worker".equals(connection.getClientProperties().getConnectionName()))
                .findAny()
                .orElseThrow()
                .getName();
        var channelInfo = hop.getChannel(hop.getChannels(name).get(0).getName());
        assertThat(hop.getConnection(name).getPort())
                .isEqualTo(broker.address("amqp").getPort());
        assertThat(channelInfo.getMessagesUnacknowledged()).isEqualTo(1);
        assertThat(channelInfo.getConsumerDetails().get(0).getPrefetchCount()).isEqualTo(7);
        assertThat(hop.getConsumers("/").get(0).getConsumerTag()).isEqualTo(inbox.getConsumerTag());
        assertThat(hop.getQueue("/", "q").getConsumerDetails()).hasSize(1);

        hop.closeConnection(name, "maintenance");

        assertThat(closed.get(Waiting.PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).hasMessageContaining("maintenance");
        assertThat(hop.getConnections()).hasSize(1);
        assertThat(client.drain("q")).containsExactly("a*");
    }

    @Test
    void vhostsUsersAndPoliciesAreManaged() {
        hop.createVhost("shop");
        hop.createUserWithPasswordHash(
                "ann", Http.saltedHash("SHA-256", "secret").toCharArray(), List.of("management"));
        hop.updatePermissions("shop", "ann", new UserPermissions("^r", "^w", "^c"));
        hop.declarePolicy("shop", "short", new PolicyInfo("^q", 1, "queues", Map.of("max-length", 3)));
        hop.declareQueue("shop", "q", new QueueInfo(true, false, false));

        assertThat(hop.getVhosts()).extracting(VhostInfo::getName).containsExactly("/", "shop");
        assertThat(hop.getPermissionsOf("ann"))
                .extracting(UserPermissions::getWrite)
                .containsExactly("^w");
        assertThat(hop.getPermissionsIn("shop")).hasSize(2);
        assertThat(hop.getQueue("shop", "q").getPolicy()).isEqualTo("short");

        hop.deletePolicy("shop", "short");
        hop.deleteUser("ann");
        assertThat(hop.getPolicies()).isEmpty();
        assertThat(hop.getUser("ann")).isNull();
    }

    @Test
    void listsArePaged() throws Exception {
        for (int i = 0; i < 12; i++) {
            client.queue("q" + i);
        }

        var query = new QueryParameters()
                .name("^q\\d$", true)
                .pagination()
                .pageSize(4)
                .query();
        var page = hop.getQueues(
                "/", query.pagination().nextPage(hop.getQueues("/", query)).query());

        assertThat(page.getItemsAsList()).extracting(QueueInfo::getName).containsExactly("q4", "q5", "q6", "q7");
        assertThat(List.of(page.getTotalCount(), page.getFilteredCount(), page.getPageCount(), page.getItemCount()))
                .containsExactly(12, 10, 3, 4);
    }
}
