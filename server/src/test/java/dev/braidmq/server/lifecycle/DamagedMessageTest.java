package dev.braidmq.server.lifecycle;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.noise;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.RawClient;
import dev.braidmq.server.fixture.WithServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedMessageTest extends WithServer {
    @ParameterizedTest
    @ValueSource(ints = {10_000, 1_000_000})
    void stopsItsQueueHoweverOftenConsumersTry(int sizeBytes) throws Exception {
        client.queue("q", Map.of("x-queue-type", "quorum", "x-delivery-limit", 2));
        client.publish("", "q", PERSISTENT, noise(sizeBytes));
        client.fill("q", "behind it");
        broker.stop();
        Path segment = broker.dataDir().resolve("log-00000000000000000000.seg");
        byte[] bytes = Files.readAllBytes(segment);
        bytes[sizeBytes / 2] ^= 1;
        Files.write(segment, bytes);

        if (sizeBytes > RawClient.DEFAULT_FRAME_MAX) {
            // A large body is found to be damaged only half way through sending it.
            var first = broker.rawClient();
            first.consume("q", false);
            byte[] sent = first.readToEnd();
            assertThat(sent.length).isLessThan(sizeBytes / 2);
            assertThat(new String(sent, ISO_8859_1))
                    .contains("INTERNAL_ERROR", segment.getFileName().toString());
        }
        for (int attempt = 0; attempt < 5; attempt++) {
            var consumer = broker.rawClient();
            consumer.consume("q", false);
            assertThat(consumer.awaitClose())
                    .startsWith("channel 541")
                    .contains(segment.getFileName().toString(), "address");
        }

        assertThat(broker.client().count("q")).isEqualTo(2);
        assertThat(broker.http().status("/health")).isEqualTo(503);
    }
}
