package dev.braidmq.broker.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Logs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class UnservedRequestsTest {
    private final AtomicLong uptimeMillis = new AtomicLong();
    private final UnservedRequests unserved = new UnservedRequests("Line", uptimeMillis::get);

    @Test
    void aClientsTextIsShortAndCannotForgeALine() throws Exception {
        List<String> lines = logOf(() -> unserved.note("x".repeat(10_000), "127.0.0.1", "a\nb"));

        assertThat(lines).singleElement().asString().doesNotContain("\n").hasSizeLessThan(400);
    }

    @Test
    void aFloodIsCutOffForAnHour() throws Exception {
        List<String> flood = logOf(() -> {
            for (int i = 0; i < 1000; i++) {
                unserved.note("request " + i, "127.0.0.1", "");
            }
        });
        uptimeMillis.addAndGet(Duration.ofHours(1).toMillis());

        assertThat(flood).hasSize(257).last().asString().contains("for an hour");
        assertThat(logOf(() -> unserved.note("another", "127.0.0.1", "")))
                .containsExactly("Did not serve a Line request from a client at 127.0.0.1: another");
    }

    private static List<String> logOf(Logs.Action action) throws Exception {
        return Logs.of(UnservedRequests.class.getName(), action);
    }
}
