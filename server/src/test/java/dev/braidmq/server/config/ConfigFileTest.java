package dev.braidmq.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.config.Settings;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigFileTest {
    private static final String BOM = "\uFEFF";
    private static final String CLEAN = """
            amqp-port = 5673
            # A comment.
            http-port = "off"
            allow-anonymous = true
            default-user = "zoë"
            default-pass = " two words "
            """;

    @TempDir
    Path dir;

    static Stream<byte[]> savedByDifferentEditors() {
        return Stream.of(
                CLEAN.getBytes(UTF_8),
                (BOM + CLEAN).getBytes(UTF_8),
                CLEAN.replace("\n", "\r\n").getBytes(UTF_8),
                CLEAN.replace("\n", "\r").getBytes(UTF_8),
                CLEAN.strip().getBytes(UTF_8),
                (CLEAN + "# \uFFFD \uD83D\uDE00").getBytes(UTF_8),
                (BOM + CLEAN.replace("\n", "\r\n")).getBytes(UTF_16LE),
                // What iconv makes of a UTF-8 file that has a mark.
                (BOM + BOM + CLEAN).getBytes(UTF_16LE),
                (BOM + CLEAN).getBytes(UTF_16LE),
                (BOM + CLEAN).getBytes(UTF_16BE));
    }

    @ParameterizedTest
    @MethodSource("savedByDifferentEditors")
    void theEditorMakesNoDifference(byte[] content) throws IOException {
        Settings settings = load(content);

        assertThat(settings.port("amqp")).hasValue(5673);
        assertThat(settings.port("http")).isEmpty();
        assertThat(settings.anonymousAccess()).isEqualTo(AnonymousAccess.ANYWHERE);
        assertThat(settings.defaultUser()).isEqualTo("zoë");
        assertThat(settings.defaultPass()).isEqualTo(" two words ");
    }

    @Test
    void aFileOfCommentsLeavesTheDefaults() throws IOException {
        assertThat(load("# amqp-port = 1\n".getBytes(UTF_8)).port("amqp")).hasValue(5672);
    }

    @Test
    void anEmptyFileLeavesTheDefaults() throws IOException {
        for (byte[] content : List.of(new byte[0], BOM.getBytes(UTF_8), BOM.getBytes(UTF_16LE))) {
            assertThat(load(content).port("amqp")).hasValue(5672);
        }
    }

    @Test
    void anEncodingThatCannotBeKnownIsRefused() {
        assertThatThrownBy(() -> load(CLEAN.getBytes(ISO_8859_1))).hasMessageEndingWith("save it as UTF-8");
        assertThatThrownBy(() -> load("amqp-port = 1".getBytes(UTF_16LE))).hasMessageEndingWith("save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            amqp_port = 1                | amqp_port is not a setting; did you mean amqp-port?
            amqp-port = 70000            | amqp-port: '70000' is not valid
            amqp-port = [1, 2]           | amqp-port is a list
            [server]                     | 'server' is a table
            max-connections = 10.000     | max-connections is a decimal number
            durability = "sync"          | a key is set twice
            default-pass = “7777”        | line 2 is not valid TOML (Unknown token); it holds a no-break space or a curly quote
            default-pass = ""            | default-pass: the value is empty
            default-pass = 7_777         | default-pass takes text
            default-pass = s7777         | line 2 is not valid TOML
            default-pass = "7777         | line 2 is not valid TOML
            default-pass = "\\q7777"     | line 2 is not valid TOML
            default-pass = 0x7777777777777777777777 | default-pass takes text
            default-pas = "7777"         | default-pas is not a setting; did you mean default-pass?
            """)
    void aMistakeNamesTheFileAndTheCauseButNoPassword(String line, String cause) {
        String file = dir.resolve("braid.toml") + ": ";

        assertThatThrownBy(() -> load(("durability = 'async'\n" + line + "\n").getBytes(UTF_8)))
                .hasMessageStartingWith(file + cause)
                .satisfies(
                        e -> assertThat(e.getMessage().substring(file.length())).doesNotContain("777"));
    }

    @Test
    void aFileThatCannotBeReadIsNamed() {
        Path missing = dir.resolve("missing.toml");

        assertThatThrownBy(() -> Server.SETTINGS.load(Map.of(), Map.of(), missing))
                .hasMessageStartingWith(missing + ": no such file; ");
        assertThatThrownBy(() -> Server.SETTINGS.load(Map.of(), Map.of(), dir))
                .hasMessageStartingWith(dir + ": cannot be read");
        assertThatThrownBy(() -> load(new byte[2 << 20])).hasMessageContaining("larger than 1 MiB");
    }

    private Settings load(byte[] content) throws IOException {
        return Server.SETTINGS.load(Map.of(), Map.of(), Files.write(dir.resolve("braid.toml"), content));
    }
}
