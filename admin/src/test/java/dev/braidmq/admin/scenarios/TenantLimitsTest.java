package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Client;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The limits of vhosts and users, as AMQP's clients and operators meet them. */
class TenantLimitsTest extends WithApi {
    @Test
    void aVhostsConnectionsAreBoundedUntilOneCloses() throws Exception {
        api().user("ann", "secret");
        limit("vhost-limits/%2F/max-connections", 2);
        Client ann = broker.client("ann", "secret", "/");

        assertThatThrownBy(broker::client)
                .cause()
                .hasMessageContainingAll(
                        "reply-code=530",
                        "access to vhost '/' refused for user 'guest': connection limit (2) is reached");
        api().put("/api/queues/%2F/by-http", Map.of());
        assertThat(metrics())
                .contains(
                        "braid_vhost_limit{vhost=\"/\",limit=\"max-connections\"} 2",
                        "braid_vhost_limit_used{vhost=\"/\",limit=\"max-connections\"} 2");

        ann.connection().close();
        assertThat(broker.client().hasQueue("by-http")).isTrue();
        limit("vhost-limits/%2F/max-connections", 0);
        client.queue("on-an-open-connection");
        limit("vhost-limits/%2F/max-connections", -1);
        assertThat(broker.client().hasQueue("on-an-open-connection")).isTrue();
    }

    @Test
    void aUsersConnectionsAndChannelsAreCountedAcrossVhostsAndConnections() throws Exception {
        api().vhost("shop");
        api().user("ann", "secret");
        api().permit("ann", "shop", ".*", ".*", ".*");
        limit("user-limits/ann/max-connections", 2);
        limit("user-limits/ann/max-channels", 3);
        api().importUser("ann", "secret", "management");
        restart();
        Client first = broker.client("ann", "secret", "/");
        Client second = broker.client("ann", "secret", "shop");

        assertThatThrownBy(() -> broker.client("ann", "secret", "/"))
                .cause()
                .hasMessageContainingAll(
                        "reply-code=530", "connection refused for user 'ann': user connection limit (2) is reached");
        first.connection().createChannel().close();
        first.connection().createChannel();
        assertThat(metrics()).contains("braid_user_limit_used{user=\"ann\",limit=\"max-channels\"} 3");
        assertThat(broker.http("ann", "secret").send("GET", "/metrics", null).body())
                .doesNotContain("user=");
        assertThatThrownBy(() -> second.connection().createChannel())
                .cause()
                .hasMessageContainingAll(
                        "reply-code=530",
                        "number of channels opened for user 'ann' has reached the maximum allowed user limit of 3");
        first.connection().createChannel();
    }

    @Test
    void queuesStreamsAndTheEndsOfLinksCountAndAnImportIsRefusedWhole() throws Exception {
        limit("vhost-limits/%2F/max-queues", 2);
        restart();
        client.queue("stream", Map.of("x-queue-type", "stream"));
        var two = List.of(Map.of("name", "a"), Map.of("name", "b"));

        assertThat(api().send("POST", OWN + "/links/%2F", Map.of("source", "queue:a", "destination", "topic:b"))
                        .refusal())
                .isEqualTo("400 cannot declare topic 'b': queue limit in vhost '/' (2) is reached");
        assertThat(api().send("POST", "/api/definitions", Map.of("queues", two)).refusal())
                .startsWith("400 vhost '/' would have 3 queues, and its max-queues is 2");
        client.queue("q");
        client.queue("q");
        assertThat(client.attempt(other -> other.queue("more")))
                .contains("406", "cannot declare queue 'more': queue limit in vhost '/' (2) is reached");
        channel.queueDelete("q");
        client.queue("more");
    }

    @Test
    void onlyAnAdministratorChangesThemAndTheyGoWithTheirUser() throws Exception {
        api().importUser("ann", "secret", "policymaker");
        api().permit("ann", "/", ".*", ".*", ".*");
        api().put("/api/users/ann", Map.of("tags", "policymaker", "limits", Map.of("max-channels", 5)));
        var ann = broker.http("ann", "secret");

        assertThat(ann.get("/api/user-limits/ann")).hasToString("[{\"user\":\"ann\",\"value\":{\"max-channels\":5}}]");
        assertThat(ann.status("/api/user-limits/guest")).isEqualTo(401);
        for (var path : List.of(
                "user-limits/ann/max-channels",
                "vhost-limits/%2F/max-queues",
                "operator-policies/%2F/p",
                "topic-permissions/%2F/ann")) {
            assertThat(ann.send("PUT", "/api/" + path, Map.of("value", 9)).statusCode())
                    .isEqualTo(401);
            assertThat(ann.send("DELETE", "/api/" + path, null).statusCode()).isEqualTo(401);
        }
        assertThat(api().send("PUT", "/api/user-limits/ann/max-queues", Map.of("value", 1))
                        .refusal())
                .isEqualTo("400 unknown limit 'max-queues'; use max-connections or max-channels");
        assertThat(api().send("PUT", "/api/user-limits/ann/max-channels", Map.of("value", "few"))
                        .refusal())
                .isEqualTo("400 'value' must be a whole number");
        for (var path :
                List.of("user-limits/ann/max-queues", "user-limits/ann/max-things", "vhost-limits/%2F/max-things")) {
            assertThat(api().send("DELETE", "/api/" + path, null).statusCode()).isEqualTo(204);
        }
        assertThat(column(api().get("/api/user-limits"), "value/max-channels")).containsExactly("5");

        api().delete("/api/users/ann");
        api().user("ann", "secret");
        assertThat(api().get("/api/user-limits")).isEmpty();
    }

    private void limit(String path, int value) throws IOException {
        api().put("/api/" + path, Map.of("value", value));
    }

    private List<String> metrics() throws IOException {
        return api().send("GET", "/metrics", null).body().lines().toList();
    }
}
