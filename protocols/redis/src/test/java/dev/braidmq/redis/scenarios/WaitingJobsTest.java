package dev.braidmq.redis.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What the status and the metrics say of lists and streams. */
class WaitingJobsTest extends WithRedis {
    private static final String STATUS = "/api/braid/v1/status";

    @Test
    void itemsOfListsAndTheBacklogOfGroupsAreCounted() throws Exception {
        var client = connect().expect("RPUSH wait a b c", ":3").ok("SET other v");
        client.ok("SELECT 2").expect("RPUSH wait d", ":1");
        client.ask("XADD events * without groups");
        client.ask("EVAL", "for i = 1, 2000 do redis.call('xadd', 'orders', i .. '-0', 'n', i) end", "0");
        client.ok("XGROUP CREATE orders billing 0").ok("XGROUP CREATE orders late $");
        client.ask("XREADGROUP GROUP billing ann COUNT 700 STREAMS orders >");
        client.expect("XACK orders billing 1-0 2-0", ":2");

        assertThat(counts()).isEqualTo("1304 698 4 1300");
        assertThat(broker.http().get(STATUS).at("/largest_redis_backlogs/0"))
                .hasToString("{\"vhost\":\"/\",\"name\":\"orders\",\"db\":2,\"type\":\"stream\","
                        + "\"ready\":1300,\"unacknowledged\":698}");
        assertThat(broker.http().send("GET", "/metrics", null).body())
                .contains("braid_redis_messages_ready{vhost=\"/\",type=\"list\"} 4\n")
                .contains("braid_redis_messages_ready{vhost=\"/\",type=\"stream\"} 1300\n")
                .contains("braid_redis_messages_unacknowledged{vhost=\"/\"} 698\n")
                .contains("braid_redis_stream_lag{vhost=\"/\",db=\"2\",stream=\"orders\"} 1300\n");

        client.ok("RENAME orders renamed");
        restart();
        assertThat(counts()).isEqualTo("1304 698 4 1300");

        client = connect().ok("SELECT 2").expect("XTRIM renamed MAXLEN 1000", ":1000");
        assertThat(counts()).isEqualTo("1004 698 4 1000");
        client.ok("FLUSHDB");
        assertThat(counts()).isEqualTo("3 0 3 0");
    }

    private String counts() throws IOException {
        var messages = broker.http().get(STATUS).path("messages");
        return messages.path("ready") + " " + messages.path("unacknowledged") + " " + messages.path("ready_in_lists")
                + " " + messages.path("ready_in_redis_streams");
    }
}
