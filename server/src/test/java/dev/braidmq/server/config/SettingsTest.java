package dev.braidmq.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.amqp.AmqpDescriptor;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.SettingsException;
import dev.braidmq.broker.protocol.AmqpOptions;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SettingsTest {
    @Test
    void defaultsAreSafeAndUseRabbitMqsPorts() {
        Settings settings = Server.SETTINGS.of(Map.of());

        assertThat(settings.bind().isLoopbackAddress()).isTrue();
        assertThat(settings.port("amqp")).hasValue(5672);
        assertThat(settings.port("http")).hasValue(15672);
        assertThat(settings.port("amqps")).isEmpty();
        assertThat(settings.syncEachCommit()).isTrue();
        assertThat(settings.anonymousAccess()).isEqualTo(AnonymousAccess.LOOPBACK_UNTIL_SECURED);
        assertThat(settings.defaultUser()).isNull();
        assertThat(settings.diskFreeMinBytes()).isEqualTo(256L << 20);
        assertThat(settings.maxMessageBytes()).isEqualTo(16 << 20);
        assertThat(settings.consumerTimeout()).hasMinutes(30);
    }

    @Test
    void aFlagBeatsAVariableWhichBeatsTheFile(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(dir.resolve("braid.toml"), "amqp-port = 1\nhttp-port = 2\nmax-channels = 3\n");

        Settings settings = Server.SETTINGS.load(
                Map.of(AmqpDescriptor.PLAIN.port(), "100"),
                Map.of("BRAID_AMQP_PORT", "10", "BRAID_HTTP_PORT", "20", "BRAID_CONFIG", file.toString()),
                null);

        assertThat(settings.port("amqp")).hasValue(100);
        assertThat(settings.port("http")).hasValue(20);
        assertThat(settings.number(AmqpOptions.MAX_CHANNELS)).isEqualTo(3);
    }

    @Test
    void theConfigFlagBeatsItsVariable(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(dir.resolve("braid.toml"), "durability = 'async'");

        Settings settings = Server.SETTINGS.load(Map.of(), Map.of("BRAID_CONFIG", "missing.toml"), file);

        assertThat(settings.syncEachCommit()).isFalse();
    }

    @Test
    void portsTakeZeroAndOff() {
        Settings settings =
                Server.SETTINGS.of(Map.of("amqp-port", "0", "http-port", "OFF", "tls-cert", "c", "tls-key", "k"));

        assertThat(settings.port("amqp")).hasValue(0);
        assertThat(settings.port("http")).isEmpty();
        assertThat(settings.port("amqps")).hasValue(5671);
    }

    @Test
    void variablesThatKubernetesInjectsAndEmptyOnesAreIgnored() {
        Settings settings = fromVariables(Map.of(
                "BRAID_PORT", "tcp://10.0.0.7:5672",
                "BRAID_PORT_5672_TCP", "tcp://10.0.0.7:5672",
                "BRAID_PORT_5672_TCP_ADDR", "10.0.0.7",
                "BRAID_PORT_5672_TCP_PORT", "5672",
                "BRAID_PORT_5672_TCP_PROTO", "tcp",
                "BRAID_SERVICE_HOST", "10.0.0.7",
                "BRAID_SERVICE_PORT_AMQP", "5672",
                "BRAID_AMQP_SERVICE_PORT", "5673",
                "BRAID_AMQP_PORT", "tcp://10.0.0.8:5673",
                "BRAID_TLS_CERT", ""));

        assertThat(settings.port("amqp")).hasValue(5672);
        assertThat(settings.tlsCert()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BRAID_AMPQ_PORT        | 1      | variable BRAID_AMPQ_PORT is not a setting; did you mean BRAID_AMQP_PORT?
            BRAID_PORT             | 5672   | variable BRAID_PORT is not a setting; did you mean BRAID_AMQP_PORT?
            BRAID_DEFAULT_PASSWORD | s3cret | variable BRAID_DEFAULT_PASSWORD is not a setting; did you mean BRAID_DEFAULT_PASS?
            BRAID_COLOUR           | red    | variable BRAID_COLOUR is not a setting; remove it, or see braid serve --help
            BRAID_DURABILITY       | fsync  | variable BRAID_DURABILITY: 'fsync' is not valid; give sync or async
            BRAID_DEFAULT_PASS     | s3cret | variable BRAID_DEFAULT_PASS needs BRAID_DEFAULT_USER; set that too, or neither
            BRAID_DEFAULT_USER     | ops    | variable BRAID_DEFAULT_USER needs BRAID_DEFAULT_PASS; set that too, or neither
            BRAID_TLS_CERT         | c.pem  | variable BRAID_TLS_CERT needs BRAID_TLS_KEY; set that too, or neither
            BRAID_TLS_CLIENT_CA    | ca.pem | variable BRAID_TLS_CLIENT_CA needs BRAID_TLS_CERT; set that too, or neither
            BRAID_HTTP_PORT        | 5672   | amqp-port and http-port are both 5672; give each its own port, or turn one off
            """)
    void aMistakeNamesItsSourceItsCauseAndTheWayOut(String name, String value, String message) {
        assertThatThrownBy(() -> fromVariables(Map.of(name, value))).hasMessage(message);
    }

    @Test
    void aMalformedPasswordIsNotEchoed() {
        assertThatThrownBy(() -> fromVariables(Map.of("BRAID_DEFAULT_USER", "ops", "BRAID_DEFAULT_PASS", "s3cret\n")))
                .hasMessageContainingAll("BRAID_DEFAULT_PASS", "line break")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void controlCharactersInAMistakeAreEscaped() {
        assertThatThrownBy(() -> Server.SETTINGS.of(Map.of("durability", "a\n\033[2Jb")))
                .hasMessageContaining("'a\\u000a\\u001b[2Jb'");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "1_048_576, 1048576",
        "512 bytes, 512",
        "64k, 65536",
        "50MB, 50000000",
        "50 mib, 52428800",
        "2Gi, 2147483648",
        "1.5GB, 1500000000",
        "' 1TiB ', 1099511627776"
    })
    void sizesAreReadAsPeopleTypeThem(String text, long bytes) {
        assertThat(Server.SETTINGS.of(Map.of("disk-free-min", text)).diskFreeMinBytes())
                .isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"0, PT0S", "250ms, PT0.25S", "1.5s, PT1.5S", "10 seconds, PT10S", "1h 30min, PT1H30M", "2D, P2D"})
    void timesAreReadAsPeopleTypeThem(String text, Duration time) {
        assertThat(Server.SETTINGS.of(Map.of("consumer-timeout", text)).consumerTimeout())
                .isEqualTo(time);
    }

    @ParameterizedTest
    @CsvSource({
        "disk-free-min, '1,5GB'",
        "disk-free-min, 10.000",
        "disk-free-min, -1",
        "disk-free-min, 10%",
        "disk-free-min, 1G 1G",
        "disk-free-min, 99999999999TiB",
        "max-message-size, 0",
        "max-message-size, 513MiB",
        "max-channels, 65536",
        "max-connections, 10.000",
        "consumer-timeout, 30",
        "consumer-timeout, 0.1ms",
        "consumer-timeout, 9999999d",
        "handshake-timeout, 0",
        "amqp-port, 65536",
        "bind, 5672",
        "bind, 127.0.0.1:5672",
        "allow-anonymous, maybe"
    })
    void ambiguousAndOutOfRangeValuesAreRefused(String key, String text) {
        assertThatThrownBy(() -> Server.SETTINGS.of(Map.of(key, text)))
                .isInstanceOf(SettingsException.class)
                .hasMessageStartingWith("key " + key + ": '" + text + "' is not valid; give ");
    }

    @Test
    void aLeadingTildeMeansTheHomeFolder() {
        assertThat(Server.SETTINGS.of(Map.of("data-dir", "~/braid")).dataDir())
                .isEqualTo(Path.of(System.getProperty("user.home"), "braid"));
    }

    @ParameterizedTest
    @MethodSource("everySetting")
    void theDocumentationListsEverySettingWithItsDefault(Setting setting) throws IOException {
        String shownDefault = setting.defaultText() == null ? "unset" : "`" + setting.defaultText() + "`";

        assertThat(Files.readString(Path.of("../docs/configuration.md")))
                .contains("| `" + setting.key() + "` | " + shownDefault + " |");
    }

    static List<Setting> everySetting() {
        return Server.SETTINGS.all();
    }

    private static Settings fromVariables(Map<String, String> variables) {
        return Server.SETTINGS.load(Map.of(), variables, null);
    }
}
