package dev.braidmq.admin.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.admin.routing.Json;
import org.junit.jupiter.api.Test;

class PeerProblemsTest {
    @Test
    void aNodeThatHasSetDamageAsideIsNamed() {
        assertThat(PeerProblems.in("n2", Json.object().put(LocalNode.DAMAGE_COUNT, 0)))
                .isEmpty();
        assertThat(PeerProblems.in("n2", Json.object().put(LocalNode.DAMAGE_COUNT, 1)))
                .singleElement()
                .asString()
                .startsWith("the cluster's node n2 has damaged data");
    }
}
