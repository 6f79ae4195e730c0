package dev.braidmq.fuzz;

import static dev.braidmq.fuzz.RocketMqFuzzTest.OPTIONS;
import static dev.braidmq.fuzz.RocketMqFuzzTest.PULL;
import static dev.braidmq.fuzz.RocketMqFuzzTest.SEND;
import static dev.braidmq.fuzz.RocketMqFuzzTest.usualFields;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.publish.Admission;
import dev.braidmq.rocketmq.RocketMqProtocol;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** It is here because the fuzzers' rig is the one that puts real sockets on a disk that can be made to hang. */
class RocketMqStallTest {
    private static final int SEGMENT_BYTES = 64 << 10;
    private static final int SENDS = 20;

    @Test
    @Timeout(60)
    void diskThatHangsHoldsBackAnswersAndDeliveriesAndRejectsNothing() throws IOException {
        try (Server server = new Server((engine, gate) -> new RocketMqProtocol(engine, gate, OPTIONS))) {
            server.start(SEGMENT_BYTES);
            try (RocketMqClient sender = new RocketMqClient(server);
                    RocketMqClient puller = new RocketMqClient(server)) {
                sender.request(SEND, usualFields(), new byte[1], false, false).roundTrip();
                Map<String, String> afterFirst = usualFields();
                afterFirst.putAll(Map.of("queueOffset", "1", "suspendTimeoutMillis", "60000"));
                puller.request(PULL, afterFirst, new byte[0], false, false).roundTrip();

                server.setDiskStalled(true);
                for (int i = 0; i < SENDS; i++) {
                    sender.request(SEND, usualFields(), new byte[1000], false, false);
                }
                sender.send();
                while (!server.ask(
                        engine -> engine.admit(Admission.Work.PUBLISH).waits())) {
                    Thread.onSpinWait();
                }
                server.advance(300);

                assertThat(sender.hasInput()).isFalse();
                assertThat(puller.hasInput()).isFalse();
                server.setDiskStalled(false);
                assertThat(sender.roundTrip() && puller.roundTrip()).isTrue();
                assertThat(sender.refusalCount).isZero();
                assertThat(sender.addresses).hasSize(1 + SENDS).doesNotHaveDuplicates();
                assertThat(puller.messageCount).isPositive();
            } finally {
                server.setDiskStalled(false);
                server.stop();
            }
        }
    }
}
