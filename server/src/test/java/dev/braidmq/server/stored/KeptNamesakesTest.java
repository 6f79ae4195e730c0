package dev.braidmq.server.stored;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.TestBroker;
import dev.braidmq.server.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A format 1 log in which two NSQ topics shared their names with queues, and the queue {@code former} was deleted. */
class KeptNamesakesTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker(Server.PROTOCOLS);

    @Test
    void onlyATopicWhoseQueueIsThereAtTheUpgradeIsOutOfAmqpsReach() throws Exception {
        KeptFolders.copy(Path.of("src", "test", "data", "format-1-namesakes"), broker.dataDir());
        var client = broker.fromScratch().client();

        client.channel().queueDelete("both");

        assertThat(client.hasQueue("former")).isTrue();
        assertThat(client.hasQueue("both")).isFalse();
    }
}
