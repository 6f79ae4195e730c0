package dev.braidmq.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.server.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SampleConfigTest {
    @TempDir
    Path folder;

    @Test
    void itsDefaultsAreTheDefaultsOnceUncommented() throws IOException {
        String text = SampleConfig.text(Map.of()).replaceAll("(?m)^#([a-z-]+ = [^<\n]*)$", "$1");

        assertThat(text).contains("\namqp-port = 5672\n", "\n#tls-cert = \"<PATH>\"\n");
        assertThat(load(text)).usingRecursiveComparison().isEqualTo(Server.SETTINGS.of(Map.of()));
    }

    @Test
    void aGivenSettingIsInForce() throws IOException {
        assertThat(load(SampleConfig.text(Map.of(Setting.DATA_DIR, "/srv/braid")))
                        .dataDir())
                .hasToString("/srv/braid");
    }

    private Settings load(String text) throws IOException {
        return Server.SETTINGS.load(Map.of(), Map.of(), Files.writeString(folder.resolve("braid.toml"), text));
    }
}
