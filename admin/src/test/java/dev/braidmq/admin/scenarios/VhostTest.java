package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Client;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Virtual hosts share nothing. */
class VhostTest extends WithApi {
    private Client tenant;

    @BeforeEach
    void connectToASecondVhost() throws Exception {
        broker.http().vhost("tenant");
        tenant = broker.client("guest", "guest", "tenant");
    }

    @Test
    void sameNamesAreDifferentThingsAlsoAfterARestart() throws Exception {
        client.boundQueue("q", "amq.fanout", "");
        tenant.boundQueue("q", "amq.fanout", "");
        channel.exchangeDeclare("x", "direct", true);
        client.publish("amq.fanout", "", "ours");
        tenant.publish("amq.fanout", "", "theirs");

        restart();
        tenant = broker.client("guest", "guest", "tenant");

        assertThat(client.drain("q")).containsExactly("ours");
        assertThat(tenant.drain("q")).containsExactly("theirs");
        assertThat(tenant.attempt(other -> other.channel().exchangeDeclarePassive("x")))
                .isEqualTo("channel 404 NOT_FOUND - no exchange 'x' in vhost 'tenant'");
    }

    @Test
    void deadLettersAndPoliciesStayInTheirVhost() throws Exception {
        broker.http().policy(".*", Map.of("max-length", 1));
        client.queue("dead");
        tenant.deadLettering("q", Map.of());
        tenant.fill("q", "a", "b");

        tenant.reject(tenant.get("q"));

        assertThat(tenant.drain("dead", 1)).containsExactly("a");
        assertThat(client.count("dead")).isZero();
    }

    @Test
    void directReplyCannotCrossVhosts() throws Exception {
        client.queue("requests");
        var replies = client.consumeWithoutAcks("amq.rabbitmq.reply-to");
        client.publish(
                "",
                "requests",
                PERSISTENT.builder().replyTo("amq.rabbitmq.reply-to").build(),
                "m");
        var address = client.get("requests").getProperties().getReplyTo();

        tenant.publish("", address, "from outside");
        client.publish("", address, "from inside");

        assertThat(replies.take(1)).containsExactly("from inside");
    }

    @Test
    void deletingAVhostClosesItsConnectionsAndDropsAllThatItHeld() throws Exception {
        tenant.queue("q");
        tenant.fill("q", "m");

        broker.http().delete("/api/vhosts/tenant");

        assertThat(tenant.awaitClose()).startsWith("connection 320 CONNECTION_FORCED");
        assertThat(client.hasExchange("amq.direct")).isTrue();
        assertThatThrownBy(() -> broker.client("guest", "guest", "tenant"))
                .rootCause()
                .hasMessageContaining("NOT_ALLOWED");
        connectToASecondVhost();
        assertThat(tenant.hasQueue("q")).isFalse();
    }

    @Test
    void userNeedsPermissionForEachVhost() throws Exception {
        broker.http().user("ann", "secret");

        assertThat(broker.client("ann", "secret", "/").hasExchange("amq.direct"))
                .isTrue();
        assertThatThrownBy(() -> broker.client("ann", "secret", "tenant"))
                .rootCause()
                .hasMessageContaining("NOT_ALLOWED");
    }
}
