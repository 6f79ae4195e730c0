package dev.braidmq.engine.link.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.braidmq.engine.keyspace.Keys;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobDataTest {
    static Stream<String> json() {
        return Stream.of(
                "{\"id\": 9007199254740993, \"to\": \"Zoë 東京 😀\", \"price\": 1.10}\n",
                " [1, [], {}] ",
                "7",
                "null",
                "[1E308, -1e-999]",
                "\"quoted\"",
                "\"\\ud83d\\ude00 \\\\ud83d \\u00e9\"",
                "{\"__value__\": 1}",
                "[".repeat(96) + "]".repeat(96));
    }

    static Stream<String> text() {
        return Stream.of(
                "",
                " ",
                "Zoë said \"東京\" \\ 😀\r\n\t\0\u001f\u007f",
                "1],\"class\":\"Other\",\"args\":[2",
                "{} {}",
                "1 2",
                "{\"cut\": ",
                "[1,]",
                "007",
                "NaN",
                "\ufeff{}",
                "1\0",
                "\"line\nbreak\"",
                "1e999",
                "9".repeat(309) + ".5",
                "a\n\1".repeat(3000),
                "9".repeat(1001),
                "\"\\ud83d\"",
                "\"\\ud83d \\ude00\"",
                "{\"\\ude00\": 1}",
                "\"\\ud83d\\ud83d\\ude00\"",
                "[".repeat(97) + "]".repeat(97));
    }

    @ParameterizedTest
    @MethodSource("json")
    void jsonStaysByteForByte(String body) {
        assertThat(dataOf(body.getBytes(UTF_8))).asString(UTF_8).isEqualTo(body);
    }

    @ParameterizedTest
    @MethodSource("text")
    void otherTextAndJsonThatAWorkerCouldNotReadBecomeAString(String body) throws IOException {
        try (JsonParser parser = new JsonFactory().createParser(dataOf(body.getBytes(UTF_8)))) {
            assertThat(parser.nextToken()).isEqualTo(JsonToken.VALUE_STRING);
            assertThat(parser.getText()).isEqualTo(body);
            assertThat(parser.nextToken()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ff", "22c322", "22eda0bd22", "c080", "6162f09f98"})
    void whatIsNotUtf8BecomesBase64(String hex) {
        byte[] body = HexFormat.of().parseHex(hex);

        assertThat(dataOf(body))
                .asString(UTF_8)
                .isEqualTo("{\"base64\":\"" + Base64.getEncoder().encodeToString(body) + "\"}");
    }

    @Test
    void aReservedFieldMakesItTextHoweverItIsSpelled() {
        ByteBuffer body = UTF_8.encode("[{\"_\\u005fvalue__\":1}]");

        assertThat(JobData.of(body, "__value__").toBytes()).startsWith('"');
    }

    @Test
    void theLargestBodyFitsAValueThoughEveryByteNeedsAnEscape() {
        byte[] body = new byte[JobQueue.MAX_BODY_BYTES];
        Arrays.fill(body, (byte) '\n');

        assertThat(JobData.of(ByteBuffer.wrap(body)).inBase64().toBytes().length)
                .isLessThan(Keys.MAX_VALUE_BYTES - (1 << 20));
    }

    /** A body is usually a part of a larger buffer. */
    private static byte[] dataOf(byte[] body) {
        ByteBuffer around = ByteBuffer.allocate(body.length + 2).put(1, body);
        return JobData.of(around.position(1).limit(1 + body.length)).toBytes();
    }
}
