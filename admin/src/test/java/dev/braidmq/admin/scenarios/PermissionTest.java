package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import dev.braidmq.broker.fixture.Client;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Configure, write and read permissions, and what happens to open connections when they change. */
class PermissionTest extends WithApi {
    private static final String REFUSED = "channel 403 ACCESS_REFUSED";

    private Client ann;

    @BeforeEach
    void logIn() throws Exception {
        broker.http().user("ann", "secret");
        for (var name : List.of("c", "w", "r")) {
            channel.exchangeDeclare(name, "fanout", true);
            client.queue(name);
        }
        ann = broker.client("ann", "secret", "/");
    }

    @Test
    void eachOperationNeedsItsOwnPermission() throws Exception {
        broker.http().permit("ann", "/", "^c$", "^w$", "^r$");

        assertAllowedOnlyOn("c", name -> other -> other.queue(name));
        assertAllowedOnlyOn("c", name -> other -> other.channel().exchangeDeclare(name, "fanout", true));
        assertAllowedOnlyOn("w", name -> other -> other.publish(name, "", "m"));
        assertAllowedOnlyOn("r", name -> other -> other.channel().basicGet(name, true));
        assertAllowedOnlyOn("r", name -> other -> other.consume(name));
        assertAllowedOnlyOn("r", name -> other -> other.channel().queuePurge(name));
        assertAllowedOnlyOn("w", name -> other -> other.channel().queueBind(name, "r", ""));
        assertAllowedOnlyOn("r", name -> other -> other.channel().queueBind("w", name, ""));
        assertAllowedOnlyOn("w", name -> other -> other.channel().queueUnbind(name, "r", ""));
        assertAllowedOnlyOn("w", name -> other -> other.channel().exchangeBind(name, "r", ""));
        assertAllowedOnlyOn("r", name -> other -> other.channel().exchangeBind("w", name, ""));
        assertAllowedOnlyOn("c", name -> other -> other.channel().queueDelete(name));
        assertAllowedOnlyOn("c", name -> other -> other.channel().exchangeDelete(name));
    }

    @Test
    void emptyPatternAllowsNothingAndTheDefaultExchangeIsCalledAmqDefault() throws Exception {
        broker.http().permit("ann", "/", "", "^w$", "");
        assertThat(ann.attempt(other -> other.queue("any"))).startsWith(REFUSED);
        assertThat(ann.attempt(other -> other.fill("w", "m")))
                .startsWith(REFUSED)
                .contains("'amq.default'", "'ann'");

        broker.http().permit("ann", "/", "", "^amq\\.default$", "");
        assertThat(ann.attempt(other -> other.fill("w", "m"))).isEqualTo("ok");
    }

    @Test
    void deadLetterAndAlternateExchangesNeedWritePermission() throws Exception {
        broker.http().permit("ann", "/", ".*", "^w$", ".*");

        assertAllowedOnlyOn("w", name -> other -> other.queue("to-" + name, Map.of("x-dead-letter-exchange", name)));
        assertAllowedOnlyOn(
                "w",
                name -> other -> other.channel()
                        .exchangeDeclare("to-" + name, "direct", true, false, Map.of("alternate-exchange", name)));
    }

    @Test
    void userIdMustBeTheSendersOwnUnlessItIsAnImpersonator() throws Exception {
        assertThat(publishAs("ann")).isEqualTo("ok");
        assertThat(publishAs("guest")).startsWith("channel 406 PRECONDITION_FAILED");

        broker.http().importUser("ann", "secret", "impersonator");
        ann = broker.client("ann", "secret", "/");
        assertThat(publishAs("guest")).isEqualTo("ok");
    }

    @Test
    void aFormerImpersonatorCannotRepeatWhatItSent() throws Exception {
        broker.http().importUser("ann", "secret", "impersonator");
        ann = broker.client("ann", "secret", "/");
        var asGuest = PERSISTENT.builder().userId("guest").build();
        ann.publish("w", "", asGuest, "allowed");

        broker.http().importUser("ann", "secret", "management");
        ann.channel().basicPublish("w", "", asGuest, bytes("refused"));

        assertThat(ann.awaitClose()).startsWith("channel 406 PRECONDITION_FAILED");
    }

    @Test
    void revokedWritePermissionStopsAChannelThatWasPublishing() throws Exception {
        channel.queueBind("w", "w", "");
        ann.publish("w", "", "allowed");

        broker.http().permit("ann", "/", ".*", "", ".*");
        ann.channel().basicPublish("w", "", PERSISTENT, bytes("refused"));

        assertThat(ann.awaitClose()).startsWith(REFUSED);
        assertThat(client.drain("w")).containsExactly("allowed");
    }

    @Test
    void revokedReadPermissionStopsARunningConsumerAndNoOther() throws Exception {
        ann.consumeWithoutAcks("r");
        var allowed = ann.sibling().consumeWithoutAcks("c");

        broker.http().permit("ann", "/", ".*", ".*", "^c$");
        client.fill("r", "private");
        client.fill("c", "public");

        assertThat(allowed.take(1)).containsExactly("public");
        assertThat(client.drain("r")).containsExactly("private");
    }

    @Test
    void losingTheVhostClosesTheConnection() throws Exception {
        broker.http().delete("/api/permissions/%2F/ann");

        assertThat(ann.awaitClose()).startsWith("connection 320 CONNECTION_FORCED");
    }

    @Test
    void deletedUserIsDisconnectedAndItsDeliveriesReturn() throws Exception {
        client.fill("r", "m");
        ann.get("r");

        broker.http().delete("/api/users/ann");

        assertThat(ann.awaitClose()).startsWith("connection 320 CONNECTION_FORCED");
        assertThat(client.drain("r", 1)).containsExactly("m*");
        assertThatThrownBy(() -> broker.client("ann", "secret", "/"))
                .isInstanceOf(AuthenticationFailureException.class);
    }

    @Test
    void newUserOfAnOldNameInheritsNoPermission() throws Exception {
        broker.http().delete("/api/users/ann");
        broker.http().importUser("ann", "secret", "");

        assertThatThrownBy(() -> broker.client("ann", "secret", "/"))
                .rootCause()
                .hasMessageContaining("NOT_ALLOWED");
    }

    @Test
    void userAndPermissionsSurviveARestart() throws Exception {
        broker.http().permit("ann", "/", "", "", "^r$");

        restart();
        ann = broker.client("ann", "secret", "/");

        assertAllowedOnlyOn("r", name -> other -> other.consume(name));
    }

    private String publishAs(String userId) throws Exception {
        return ann.attempt(other ->
                other.publish("w", "", PERSISTENT.builder().userId(userId).build(), "m"));
    }

    private void assertAllowedOnlyOn(String allowed, Function<String, Client.Action> operation) throws Exception {
        for (var name : List.of("c", "w", "r")) {
            assertThat(ann.attempt(operation.apply(name)))
                    .as("on %s", name)
                    .startsWith(name.equals(allowed) ? "ok" : REFUSED);
        }
    }
}
