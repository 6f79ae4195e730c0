package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.deaths;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Policies, which change queues and exchanges that already exist. */
class PolicyTest extends WithApi {
    @Test
    void lengthLimitTrimsALiveQueueAndEndsWithThePolicy() throws Exception {
        for (var name : List.of("jobs.a", "dead", "other")) {
            client.queue(name);
        }
        client.fill("jobs.a", "a", "b", "c");
        client.fill("other", "a", "b", "c");

        broker.http()
                .policy(
                        "^jobs\\.",
                        Map.of("max-length", 1, "dead-letter-exchange", "", "dead-letter-routing-key", "dead"));
        assertThat(client.drain("dead", 2)).containsExactly("a", "b");
        assertThat(client.count("other")).isEqualTo(3);

        broker.http().delete("/api/policies/%2F/policy");
        client.fill("jobs.a", "d");
        assertThat(client.drain("jobs.a")).containsExactly("c", "d");
    }

    @Test
    void overflowAndByteLimitApplyToALiveQueue() throws Exception {
        client.queue("q");
        client.fill("q", "abcd");

        broker.http().policy("q", Map.of("max-length-bytes", 4, "overflow", "reject-publish"));

        assertThat(client.offer("", "q", PERSISTENT, bytes("e"))).isFalse();
    }

    @Test
    void messageTtlAndQueueExpiryApplyToLiveQueues() throws Exception {
        client.queue("ttl");
        client.queue("expires");
        broker.http().policy("ttl", "^ttl$", "queues", 0, Map.of("message-ttl", 500));
        broker.http().policy("expires", "^expires$", "queues", 0, Map.of("expires", 500));
        client.fill("ttl", "m");

        broker.advance(ofMillis(501));

        client.awaitCount("ttl", 0);
        eventually(() -> assertThat(client.routes("", "expires")).isFalse());
    }

    @Test
    void deliveryLimitAppliesToALiveQuorumQueue() throws Exception {
        client.deadLettering("q", Map.of("x-queue-type", "quorum"));
        client.fill("q", "m");
        broker.http().policy("^q$", Map.of("delivery-limit", 1));

        client.requeue(client.get("q"));
        client.requeue(client.get("q"));

        assertThat(deaths(client.get("dead"))).containsExactly("q delivery_limit 1");
    }

    @Test
    void onlyThePolicyOfHighestPriorityApplies() throws Exception {
        client.queue("q");
        broker.http().policy("high", "q", "queues", 2, Map.of("max-length", 3));
        broker.http().policy("low", ".*", "queues", 1, Map.of("max-length", 1, "overflow", "reject-publish"));

        client.fill("q", "a", "b", "c", "d");
        assertThat(client.drain("q")).containsExactly("b", "c", "d");

        broker.http().delete("/api/policies/%2F/high");
        client.fill("q", "e");
        assertThat(client.offer("", "q", PERSISTENT, bytes("f"))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"all, 1, 1", "queues, 1, 1", "classic_queues, 1, 2", "quorum_queues, 2, 1", "exchanges, 2, 2"})
    void applyToChoosesTheKindOfQueue(String applyTo, int keptByClassic, int keptByQuorum) throws Exception {
        broker.http().policy("policy", ".*", applyTo, 0, Map.of("max-length", 1));

        for (var type : List.of("classic", "quorum")) {
            client.queue(type, Map.of("x-queue-type", type));
            client.fill(type, "a", "b");
        }

        assertThat(client.count("classic")).isEqualTo(keptByClassic);
        assertThat(client.count("quorum")).isEqualTo(keptByQuorum);
    }

    @Test
    void lowerLimitWinsButTheQueuesOwnDeadLetterTargetStays() throws Exception {
        client.deadLettering("strict", Map.of("x-max-length", 1));
        client.deadLettering("lax", Map.of("x-max-length", 9));
        broker.http().policy("strict|lax", Map.of("max-length", 2, "dead-letter-exchange", "amq.fanout"));

        client.fill("strict", "a", "b", "c");
        client.fill("lax", "d", "e", "f");

        assertThat(client.drain("dead", 3)).containsExactlyInAnyOrder("a", "b", "d");
    }

    @Test
    void policyDoesNotUpsetARedeclare() throws Exception {
        client.queue("q");
        broker.http().policy("q", Map.of("max-length", 1));

        assertThat(client.attempt(other -> other.queue("q"))).isEqualTo("ok");
    }

    @Test
    void alternateExchangeAppliesToALiveExchange() throws Exception {
        channel.exchangeDeclare("x", "direct");
        client.boundQueue("rest", "amq.fanout", "");
        assertThat(client.routes("x", "k")).isFalse();

        broker.http().policy("policy", "^x$", "exchanges", 0, Map.of("alternate-exchange", "amq.fanout"));

        assertThat(client.routes("x", "k")).isTrue();
    }

    @Test
    void policySurvivesARestartAndCoversLaterQueues() throws Exception {
        client.queue("before");
        broker.http().policy(".*", Map.of("max-length", 1));

        restart();
        client.queue("after");

        for (var queue : List.of("before", "after")) {
            client.fill(queue, "a", "b");
            assertThat(client.drain(queue)).containsExactly("b");
        }
    }

    @Test
    void oldMirroringKeysAreIgnored() throws Exception {
        client.queue("q");
        broker.http().policy("q", Map.of("ha-mode", "all", "ha-sync-mode", "automatic", "max-length", 1));

        client.fill("q", "a", "b");

        assertThat(client.drain("q")).containsExactly("b");
    }

    @Test
    void malformedPolicyIsRefused() throws Exception {
        for (var policy : List.of(
                Map.of("pattern", "(", "definition", Map.of("max-length", 1)),
                Map.of("pattern", "q", "definition", Map.of("max-length", -1)),
                Map.of("pattern", "q", "definition", Map.of("overflow", "sideways")))) {
            assertThat(broker.http()
                            .send("PUT", "/api/policies/%2F/bad", policy)
                            .statusCode())
                    .as("%s", policy)
                    .isEqualTo(400);
        }
        assertThat(broker.http().status("/api/policies/%2F/bad")).isEqualTo(404);
    }
}
