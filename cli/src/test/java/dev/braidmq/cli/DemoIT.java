package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
    @TempDir
    Path dir;

    @Test
    void movesMessagesOverEveryProtocolAndLeavesNothing() throws Exception {
        Path temporary = Files.createDirectory(dir.resolve("tmp"));
        Map<String, String> variables = Map.of(
                "JAVA_OPTS",
                "-XX:TieredStopAtLevel=1 -Dbraid.log.level=debug '-Djava.io.tmpdir=" + temporary + "'",
                "BRAID_DATA_DIR",
                dir.resolve("real").toString());

        try (BraidProcess demo =
                new BraidProcess(BraidProcess.LAUNCHER, dir, variables, List.of("demo", "--free-ports"))) {
            URI console = URI.create("http://127.0.0.1:" + demo.port("http"));
            HttpClient client = HttpClient.newHttpClient();
            HttpRequest request = HttpRequest.newBuilder(console.resolve("/metrics"))
                    .header("Authorization", "Basic Z3Vlc3Q6Z3Vlc3Q=")
                    .build();

            await().atMost(BraidProcess.PATIENCE).untilAsserted(() -> {
                String metrics = client.send(request, HttpResponse.BodyHandlers.ofString())
                        .body();
                for (String protocol : List.of("amqp", "nsq", "redis", "rocketmq")) {
                    assertThat(metrics).containsPattern("(?m)acknowledged\\S*protocol=\"" + protocol + "\"\\S* [1-9]");
                }
            });
            assertThat(demo.out()).contains("Open " + console);
            assertThat(demo.errWithoutStalls()).doesNotContain("will connect again", "WARN", "ERROR");

            assertThat(demo.terminate()).isZero();
        }
        assertThat(temporary).isEmptyDirectory();
        assertThat(dir.resolve("real")).doesNotExist();
    }
}
