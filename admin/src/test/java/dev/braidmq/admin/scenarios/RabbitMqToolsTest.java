package dev.braidmq.admin.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the management probe cannot compare: checks that fail, and requests that only Braid refuses. */
class RabbitMqToolsTest extends WithApi {
    private static final String CHECKS = "/api/health/checks/";

    @Test
    void whatBraidCannotDoIsRefusedAndWhatIsAbsentIsNamed() throws Exception {
        assertThat(api().send("PUT", "/api/parameters/shovel/%2F/s", Map.of("value", Map.of()))
                        .refusal())
                .startsWith("400 Braid has no runtime parameters");
        assertThat(api().send("PUT", "/api/global-parameters/tags", Map.of("value", 1))
                        .refusal())
                .startsWith("400 Braid has no global parameters");
        assertThat(api().send("PUT", "/api/cluster-name", Map.of("name", "other"))
                        .refusal())
                .startsWith("400 the cluster's name is always");
        assertThat(api().send("PUT", "/api/queues/%2F/q", Map.of("exclusive", true))
                        .refusal())
                .startsWith("400 an exclusive queue");
        assertThat(fields(api().send("GET", "/api/queues/%2F/q", null).json(), "error", "reason", "detail"))
                .isEqualTo("Object Not Found Not Found no queue 'q' in vhost '/'");

        assertThat(raw("GET /api/queues?msg_rates_age=60 HTTP/1.1", asGuest()))
                .contains("braid-ignored: msg_rates_age");

        api().importUser("ann", "secret", "");
        assertThat(api().send("POST", "/api/users/bulk-delete", Map.of("users", List.of("ann", "guest")))
                        .refusal())
                .startsWith("400 that would leave no administrator");
        assertThat(column(api().get("/api/users"), "name")).containsExactly("ann", "guest");

        api().vhost("detailed");
        client.queue("q");
        assertThat(api().get("/api/queues/detailed")).isEmpty();
    }

    @Test
    void aLowDiskIsAnAlarmAndShowsWhoIsBlocked() throws Exception {
        broker.set("disk-free-min", 1L << 60).restart();
        eventually(() -> assertThat(api().status(CHECKS + "local-alarms")).isEqualTo(503));

        broker.client().channel().basicPublish("", "q", null, new byte[1]);

        eventually(
                () -> assertThat(column(api().get("/api/connections"), "state")).containsExactly("blocked"));
        assertThat(fields(
                        api().send("GET", CHECKS + "alarms", null).json(),
                        "status",
                        "alarms/0/node",
                        "alarms/0/resource"))
                .isEqualTo("failed braid@localhost disk");
        assertThat(api().status(CHECKS + "ready-to-serve-clients")).isEqualTo(200);
        // A blocked client would wait in vain for the answer to its close.
        broker.stop();
    }

    @Test
    void aNodeAtItsConnectionLimitIsNotReady() throws Exception {
        broker.set("max-connections", 1).restart();
        assertThat(api().status(CHECKS + "ready-to-serve-clients")).isEqualTo(200);

        broker.client();

        assertThat(api().send("GET", CHECKS + "ready-to-serve-clients", null).refusal())
                .isEqualTo("503 the node has reached --max-connections");
        assertThat(fields(api().get("/api/nodes/braid@localhost"), "sockets_used", "sockets_total"))
                .isEqualTo("1 1");
    }
}
