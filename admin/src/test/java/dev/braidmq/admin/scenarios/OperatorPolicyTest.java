package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OperatorPolicyTest extends WithApi {
    @Test
    void theLowestLimitHoldsWhoeverAsksForWhat() throws Exception {
        client.queue("argument-below", Map.of("x-max-length", 1));
        client.queue("argument-above", Map.of("x-max-length", 9));
        api().policy("cap", "^policy", "queues", 99, Map.of("max-length", 9, "message-ttl", 60_000));
        cap(Map.of("max-length", 2));
        client.queue("policy-above");
        restart();

        assertThat(List.of(kept("argument-below"), kept("argument-above"), kept("policy-above")))
                .containsExactly(1, 2, 2);
        assertThat(fields(
                        api().get("/api/queues/%2F/policy-above"),
                        "policy",
                        "operator_policy",
                        "effective_policy_definition/max-length",
                        "effective_policy_definition/message-ttl"))
                .isEqualTo("cap cap 2 60000");

        api().delete("/api/operator-policies/%2F/cap");
        restart();
        assertThat(kept("policy-above")).isEqualTo(3);
        assertThat(column(api().get("/api/policies"), "name")).containsExactly("cap");
    }

    @Test
    void itsOverflowGivesWayOnlyToAClassicQueuesArgument() throws Exception {
        api().policy(".*", Map.of("overflow", "drop-head"));
        cap(Map.of("max-length", 0, "overflow", "reject-publish"));
        client.queue("plain");
        client.queue("classic", Map.of("x-overflow", "drop-head"));
        client.queue("quorum", Map.of("x-overflow", "drop-head", "x-queue-type", "quorum"));

        assertThat(client.offer("", "plain", null, new byte[1])).isFalse();
        assertThat(client.offer("", "classic", null, new byte[1])).isTrue();
        assertThat(client.offer("", "quorum", null, new byte[1])).isFalse();
        assertThat(api().send(
                                "PUT",
                                "/api/operator-policies/%2F/p",
                                Map.of("pattern", "", "definition", Map.of("dead-letter-exchange", "x")))
                        .refusal())
                .startsWith("400 an operator policy cannot set 'dead-letter-exchange'");
    }

    private void cap(Map<String, ?> definition) throws IOException {
        api().put("/api/operator-policies/%2F/cap", Map.of("pattern", ".*", "definition", definition));
    }

    private int kept(String queue) throws Exception {
        client.fill(queue, "a", "b", "c");
        return client.drain(queue).size();
    }
}
