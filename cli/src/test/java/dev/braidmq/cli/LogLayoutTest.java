package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LogLayoutTest {
    private static final String QUEUE = "zoë\n\033[2J";

    @Test
    void aClientsTextCannotForgeALine() {
        assertThat(format(null)).isEqualTo("1970-01-01T00:00:00.000Z WARN  Queues: no queue zoë\\u000a\\u001b[2J\n");
    }

    @Test
    void theMessagesOfExceptionsAreEscapedToo() {
        Exception thrown = new IllegalStateException(QUEUE, new IOException(QUEUE));
        thrown.addSuppressed(new ArithmeticException(QUEUE));

        String text = format(thrown);

        assertThat(text)
                .doesNotContain("\033")
                .contains(
                        "Caused by: java.io.IOException: zoë\\u000a",
                        "Suppressed: java.lang.ArithmeticException: zoë\\u000a")
                .contains("at " + getClass().getName());
        assertThat(text.lines().skip(1)).allMatch(line -> line.startsWith("  "));
    }

    @Test
    void jsonIsOneLineWithTheEventsFieldsAndItsTrace() throws IOException {
        LoggingEvent event = event(new IllegalStateException(QUEUE));
        event.setMDCPropertyMap(Map.of("user", "a\"\n", "level", "forged"));

        String text = new JsonLogLayout().doLayout(event);

        assertThat(text).hasLineCount(1).endsWith("\n");
        JsonNode line = new ObjectMapper().readTree(text);
        assertThat(Stream.of("time", "level", "logger", "message", "user")
                        .map(field -> line.path(field).asText()))
                .containsExactly(
                        "1970-01-01T00:00:00.000Z", "WARN", "Queues", "no queue zoë\\u000a\\u001b[2J", "a\"\\u000a");
        assertThat(line.path("exception").asText()).startsWith("java.lang.IllegalStateException: zoë\\u000a");
    }

    private static String format(Throwable thrown) {
        return new LogLayout().doLayout(event(thrown));
    }

    private static LoggingEvent event(Throwable thrown) {
        Logger logger = new LoggerContext().getLogger("dev.braidmq.Queues");
        LoggingEvent event = new LoggingEvent("", logger, Level.WARN, "no queue {}", thrown, new Object[] {QUEUE});
        event.setInstant(Instant.EPOCH);
        return event;
    }
}
