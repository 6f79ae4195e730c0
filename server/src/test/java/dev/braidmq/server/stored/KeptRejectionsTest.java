package dev.braidmq.server.stored;

import static dev.braidmq.broker.fixture.Messages.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A format 1 broker's log, up to where it had dead-lettered 513 of 600 rejections in a queue that is not durable. */
class KeptRejectionsTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @Test
    void theRestAreDeadLetteredAfterTheUpgrade() throws Exception {
        KeptFolders.copy(Path.of("src", "test", "data", "format-1-rejecting"), broker.dataDir());
        broker.fromScratch();

        broker.client().awaitCount("dead", 600);
        broker.restart();

        assertThat(broker.client().consumeWithoutAcks("dead").take(600)).isEqualTo(numbers(0, 600));
        assertThat(broker.client().hasQueue("work")).isFalse();
    }
}
