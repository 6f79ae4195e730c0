package dev.braidmq.cli.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class ParsersTest {
    private static final ZonedDateTime NOW = ZonedDateTime.parse("2026-03-02T12:00+01:00[Europe/Paris]");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10m                        | 2026-03-02T10:50:00Z
            1h30m ago                  | 2026-03-02T09:30:00Z
            2 days                     | 2026-02-28T11:00:00Z
            9:05                       | 2026-03-02T08:05:00Z
            2026-03-01                 | 2026-02-28T23:00:00Z
            2026-03-01 14:30           | 2026-03-01T13:30:00Z
            2026-03-01 14:30:15 UTC    | 2026-03-01T14:30:15Z
            2026-03-01t14:30:15.5z     | 2026-03-01T14:30:15.500Z
            2026-03-01T14:30+05:30     | 2026-03-01T09:00:00Z
            2026-03-01 14:30:00 -0800  | 2026-03-01T22:30:00Z
            """)
    void aMomentIsReadAsItWasMeant(String typed, Instant meant) {
        assertThat(Instant.ofEpochMilli(Parsers.moment(typed, NOW))).isEqualTo(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ago", "10", "01/02/2026", "2026-02-30", "25:00", "13:00", "2026-03-03"})
    void whatIsAmbiguousImpossibleOrStillToComeIsRefused(String typed) {
        assertThatThrownBy(() -> Parsers.moment(typed, NOW)).isInstanceOf(TypeConversionException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"backlog": 600, "ready": 600, "consumers": 1, "published": {"rate": 10}, "acknowledged": {"rate": 20}} | drains in 1m
            {"backlog": 600, "ready": 600, "consumers": 1, "published": {"rate": 20}, "acknowledged": {"rate": 10}} | growing
            {"backlog": 600, "ready": 600, "consumers": 1, "published": {"rate": 20}, "acknowledged": {"rate": 20}} | steady
            {"backlog": 5, "consumers": 1, "oldest_age_ms": 60000}                                                  | not moving
            {"backlog": 5, "consumers": 1, "oldest_age_ms": 20}                                                     | ''
            """)
    void aBacklogsOutlookFollowsItsRates(String row, String outlook) throws IOException {
        assertThat(BacklogColumns.outlook(new ObjectMapper().readTree(row))).isEqualTo(outlook);
    }
}
