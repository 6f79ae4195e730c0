package dev.braidmq.amqp10;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.apache.qpid.protonj2.types.transport.Open;
import org.junit.jupiter.api.Test;

/** A broker that is quick to give up on a silent client. */
class IdleTimeoutTest extends WithAmqp10 {
    IdleTimeoutTest() {
        super(new Amqp10Descriptor(Duration.ofMillis(50)));
    }

    @Test
    void aSilentClientIsToldAndClosed() throws Exception {
        var peer = socket();
        peer.logIn("ANONYMOUS", "");

        assertThat(peer.open(new Open()).getIdleTimeout()).isEqualTo(50);
        assertThat(peer.error())
                .startsWith("connection amqp:resource-limit-exceeded")
                .contains("idle timeout");
    }
}
