package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumingThat;

import com.rabbitmq.client.Connection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServeIT {
    @TempDir
    Path dir;

    @Test
    void saysWhereItListensAndIsThenReady() throws Exception {
        try (BraidProcess broker = BraidProcess.serve(dir)) {
            URI ready = URI.create("http://127.0.0.1:" + broker.port("http") + "/health/ready");

            int status = HttpClient.newHttpClient()
                    .send(
                            HttpRequest.newBuilder(ready)
                                    .timeout(BraidProcess.PATIENCE)
                                    .build(),
                            BodyHandlers.discarding())
                    .statusCode();

            assertThat(status).isEqualTo(200);
            assertThat(broker.out().lines())
                    .containsExactly(
                            "amqp           127.0.0.1:" + broker.port("amqp"),
                            "nsq            127.0.0.1:" + broker.port("nsq"),
                            "nsq-http       127.0.0.1:" + broker.port("nsq-http"),
                            "nsq-lookup     127.0.0.1:" + broker.port("nsq-lookup"),
                            "redis          127.0.0.1:" + broker.port("redis"),
                            "rocketmq       127.0.0.1:" + broker.port("rocketmq"),
                            "rocketmq-grpc  127.0.0.1:" + broker.port("rocketmq-grpc"),
                            "http           127.0.0.1:" + broker.port("http"),
                            "Braid is ready");
        }
    }

    @Test
    void sighupReloadsAndSigtermStopsItCleanlyWithAClientConnected() throws Exception {
        try (BraidProcess broker = BraidProcess.serve(
                dir, "--tls-cert=" + HttpsCommandTest.CERTIFICATE, "--tls-key=" + HttpsCommandTest.KEY)) {
            Connection idle = broker.connect();
            new ProcessBuilder("sh", "-c", "kill -HUP " + broker.handle().pid())
                    .start()
                    .waitFor();
            // Under nohup, every process of the build ignores the signal.
            boolean isHeard =
                    new ProcessBuilder("sh", "-c", "kill -HUP $$").start().waitFor() != 0;
            assumingThat(
                    isHeard,
                    () -> await().atMost(BraidProcess.PATIENCE)
                            .until(() -> broker.err().contains("Reloaded the TLS certificate")));
            Orders.publish(broker, "one", "two");
            assertThat(idle.isOpen()).isTrue();

            assertThat(broker.terminate()).isZero();
            assertThat(broker.errWithoutStalls()).doesNotContain("WARN", "ERROR");
            idle.abort();
        }
        try (BraidProcess broker = BraidProcess.serve(dir)) {
            assertThat(Orders.read(broker)).containsExactly("one", "two");
        }
    }

    @Test
    void publishesItsLogToAnExchangeIfAsked() throws Exception {
        try (BraidProcess broker = BraidProcess.serve(dir, "--log-exchange");
                Connection connection = broker.connect()) {
            var channel = connection.createChannel();
            var lines = new LinkedBlockingQueue<String>();
            String queue = channel.queueDeclare().getQueue();
            channel.queueBind(queue, "amq.rabbitmq.log", "info");
            channel.basicConsume(
                    queue,
                    true,
                    (tag, line) ->
                            lines.add(line.getProperties().getContentType() + " " + new String(line.getBody(), UTF_8)),
                    tag -> {});

            channel.exchangeDeclare("noted", "direct");

            await().atMost(BraidProcess.PATIENCE)
                    .until(() ->
                            lines.stream().anyMatch(line -> line.matches("text/plain .* create user=guest .*noted.*")));
        }
    }

    @Test
    void takesSettingsFromAFileAndLogsNoPassword() throws Exception {
        Files.writeString(dir.resolve("braid.toml"), """
                data-dir = "from file"
                default-user = "ops"
                default-pass = "s3cret"
                """);

        try (BraidProcess broker = BraidProcess.serve(dir, "--config", "braid.toml", "--http-port", "off")) {
            assertThat(broker.awaitReady().terminate()).isZero();

            assertThat(dir.resolve("from file")).isNotEmptyDirectory();
            assertThat(broker.out()).contains("amqp").doesNotContainPattern("(?m)^http");
            assertThat(broker.out() + broker.err()).doesNotContain("s3cret");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--amqp-port", "--nsq-port", "--nsq-http-port", "--nsq-lookup-port", "--http-port"})
    void aTakenPortIsNamedWithItsFlag(String flag) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(taken.getLocalPort());

            assertThat(BraidProcess.serve(dir, flag, port).failure(1)).contains(port, "in use", flag);
        }
    }

    @Test
    void aFolderThatAnotherBrokerHoldsIsRefusedAndThatBrokerGoesOn() throws Exception {
        try (BraidProcess first = BraidProcess.serve(dir).awaitReady()) {
            assertThat(BraidProcess.serve(dir).failure(1)).contains("braid-data", "another", "--data-dir");

            Orders.publish(first, "still here");
            assertThat(Orders.read(first)).containsExactly("still here");
        }
    }

    /** Not even root can make a file or a folder in /proc. */
    @ParameterizedTest
    @ValueSource(strings = {"/proc", "/proc/braid-data"})
    @EnabledOnOs(OS.LINUX)
    void anUnwritableFolderIsRefused(String folder) throws Exception {
        assertThat(BraidProcess.serve(dir, "--data-dir", folder).failure(1)).contains(folder, "--data-dir");
    }

    @Test
    void aFileInPlaceOfTheFolderIsRefused() throws Exception {
        Files.writeString(dir.resolve("braid-data"), "notes");

        assertThat(BraidProcess.serve(dir).failure(1)).contains("braid-data", "--data-dir");
        assertThat(dir.resolve("braid-data")).hasContent("notes");
    }

    @Test
    void aWrongSettingFromAnySourceStopsItBeforeItTouchesTheDisk() throws Exception {
        Files.writeString(dir.resolve("braid.toml"), "durability = 'fast'");
        BraidProcess variable =
                new BraidProcess(BraidProcess.LAUNCHER, dir, Map.of("BRAID_BNID", "::1"), List.of("serve"));

        assertThat(variable.failure(2)).contains("BRAID_BNID", "did you mean BRAID_BIND?");
        assertThat(BraidProcess.serve(dir, "--amqp-port", "high").failure(2)).contains("--amqp-port", "65535");
        assertThat(BraidProcess.serve(dir, "--config", "braid.toml").failure(2))
                .contains("braid.toml", "sync or async");
        assertThat(dir.resolve("braid-data")).doesNotExist();
    }
}
