package dev.braidmq.amqp.scenarios;

import static dev.braidmq.broker.fixture.Messages.PERSISTENT;
import static dev.braidmq.broker.fixture.Messages.bytes;
import static dev.braidmq.broker.fixture.Messages.deaths;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Limits on a queue's ready messages and bytes, in each overflow mode. */
class LengthLimitTest extends WithAmqp {
    @ParameterizedTest
    @CsvSource({
        "classic, x-max-length,       2, drop-head,          4, cc dd, aa bb",
        "classic, x-max-length,       2, reject-publish,     2, aa bb, ''",
        "classic, x-max-length,       2, reject-publish-dlx, 2, aa bb, cc dd",
        "classic, x-max-length-bytes, 4, drop-head,          4, cc dd, aa bb",
        "classic, x-max-length-bytes, 4, reject-publish,     2, aa bb, ''",
        "classic, x-max-length-bytes, 4, reject-publish-dlx, 2, aa bb, cc dd",
        "quorum,  x-max-length,       2, drop-head,          4, cc dd, aa bb",
        "quorum,  x-max-length,       2, reject-publish,     2, aa bb, ''"
    })
    void limitCountsMessagesFromBeforeARestart(
            String type, String limit, int value, String overflow, int confirms, String kept, String dead)
            throws Exception {
        client.deadLettering("q", Map.of("x-queue-type", type, limit, value, "x-overflow", overflow));
        int confirmed = offer("aa");
        restart();

        confirmed += offer("bb") + offer("cc") + offer("dd");

        assertThat(confirmed).isEqualTo(confirms);
        assertThat(String.join(" ", client.drain("q"))).isEqualTo(kept);
        assertThat(String.join(" ", client.drain("dead"))).isEqualTo(dead);
    }

    @Test
    void fullQueueAcceptsAgainOnceAMessageIsTaken() throws Exception {
        client.queue("q", Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
        assertThat(offer("a") + offer("refused")).isEqualTo(1);

        client.ack(client.get("q"));

        assertThat(offer("b")).isEqualTo(1);
        assertThat(client.drain("q")).containsExactly("b");
    }

    @Test
    void oneLargeMessagePushesOutSeveralSmallOnes() throws Exception {
        client.deadLettering("q", Map.of("x-max-length-bytes", 6));

        client.fill("q", "a", "b", "c", "d", "large");

        assertThat(client.drain("q")).containsExactly("d", "large");
        assertThat(deaths(client.get("dead"))).containsExactly("q maxlen 1");
        assertThat(client.drain("dead")).containsExactly("b", "c");
    }

    private int offer(String body) throws Exception {
        return client.offer("", "q", PERSISTENT, bytes(body)) ? 1 : 0;
    }
}
