package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.broker.Broker;
import dev.braidmq.server.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whether {@code braid perf} counts truly and cleans up. How fast it goes is for bench/. */
class PerfTest extends WithCommands {
    private static final String BRIEFLY = " --warm-up 0s --time 100ms";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--size 16",
                "--size 300KiB --quorum",
                "--queues 5 --connections 2 --in-flight 1",
                "--queues 2 --connections 5",
                "--exchange topic --bindings 50 --queues 3",
                "--exchange fanout --queues 4 --size 1000"
            })
    void everyMessageIsAccountedForAndNothingIsLeft(String shape) throws Exception {
        long before = published();

        JsonNode result = json("perf 127.0.0.1:" + amqpPort() + BRIEFLY + " " + shape);

        assertThat(result.get("messages_sent").asLong()).isPositive().isEqualTo(published() - before);
        assertThat(ok("queue list")).doesNotContain("perf-");
        assertThat(ok("exchange list")).doesNotContain("perf-");
    }

    @Test
    void findsTheLocalBrokerAndShowsItsProgress() {
        variables.put("BRAID_AMQP_PORT", amqpPort());

        assertThat(ok("perf --warm-up 50ms --time 50ms"))
                .matches("warming up +[\\d,]+ msg/s\\Rmeasuring +[\\d,]+ msg/s\\R"
                        + "[\\d,]+ messages a second. All [\\d,]+ were confirmed and received.\\R");
    }

    @Test
    void saysWhatTheBrokerRefused() {
        String broker = "127.0.0.1:" + amqpPort();

        assertThat(fails("perf amqp://guest:wrong@" + broker + BRIEFLY))
                .startsWith("1 cannot measure " + broker + ": the broker said ACCESS_REFUSED")
                .doesNotContain("wrong");
        assertThat(fails("perf amqp://" + broker + "/absent" + BRIEFLY)).contains("NOT_ALLOWED", "absent");
    }

    @Test
    void speaksTlsToABrokerThatItTrusts() throws Exception {
        Map<String, String> settings = Server.SETTINGS.everyPort("off");
        settings.putAll(Map.of(
                "data-dir", folder.resolve("secure").toString(),
                "amqps-port", "0",
                "tls-cert", HttpsCommandTest.CERTIFICATE.toString(),
                "tls-key", HttpsCommandTest.KEY.toString()));
        try (Broker secure = Server.start(Server.SETTINGS.of(settings))) {
            String rest = ":" + secure.addresses().get("amqps").getPort() + "/%2F" + BRIEFLY;

            assertThat(fails("perf amqps://localhost" + rest)).contains("is not trusted", "--ca-file");
            variables.put("BRAID_CA_FILE", HttpsCommandTest.CERTIFICATE.toString());
            assertThat(fails("perf amqps://127.0.0.1" + rest)).contains("is for another host");
            for (String size : List.of("16", "3MiB")) {
                assertThat(json("perf amqps://localhost" + rest + " --size " + size)
                                .get("messages_sent")
                                .asLong())
                        .isPositive();
            }
        }
    }

    @Test
    void refusesWhatCannotBeRun() {
        assertThat(fails("perf 127.0.0.1:" + amqpPort() + " --ca-file ca.pem")).startsWith("2 --ca-file is for TLS");
        assertThat(fails("perf mqtt://guest:secret@127.0.0.1:" + amqpPort()))
                .isEqualTo("2 the broker's URI is not valid; write it as amqp://HOST:PORT");
        assertThat(fails("perf 127.0.0.1:" + amqpPort() + " --size 0")).startsWith("2 flag --size is out of range");
    }

    private String amqpPort() {
        return Integer.toString(broker.addresses().get("amqp").getPort());
    }

    private long published() throws Exception {
        return json("status")
                .get("protocols")
                .valueStream()
                .mapToLong(each -> each.at("/published/total").asLong())
                .sum();
    }
}
