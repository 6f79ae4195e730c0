package dev.braidmq.redis.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the status and the metrics say of lists, streams and sorted sets. */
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
                        + "\"ready\":1300,\"scheduled\":0,\"unacknowledged\":698}");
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

    @Test
    void jobsInSortedSetsAreCountedAndFinishedOnesAreNot() throws Exception {
        var client = connect();
        for (var set : List.of(
                "bull:q:prioritized",
                "bull:q:delayed",
                "{app}:q:waiting-children",
                "schedule",
                "retry",
                "rq:scheduled:q",
                "rq:deferred:q",
                "bull:q:completed",
                "bull:q:failed",
                "bull:q:marker",
                "dead",
                "rq:finished:delayed",
                "rq:failed:q",
                "scores:delayed")) {
            client.expect("ZADD " + set + " 1 a 2 b", ":2");
        }
        for (var list : List.of("wait", "active", "7:logs", "metrics:completed:data", "metrics:failed:data")) {
            client.expect("RPUSH bull:q:" + list + " 1", ":1");
        }
        client.ok("XGROUP CREATE bull:q:events watchers 0 MKSTREAM").ask("XADD bull:q:events * event completed");
        client.expect("ZADD retry 3 c", ":1");

        assertThat(counts()).isEqualTo("3 1 1 0");
        assertThat(broker.http().get(STATUS).at("/largest_redis_backlogs/0"))
                .hasToString("{\"vhost\":\"/\",\"name\":\"retry\",\"db\":0,\"type\":\"zset\","
                        + "\"ready\":0,\"scheduled\":3,\"unacknowledged\":0}");
        assertThat(broker.http().send("GET", "/metrics", null).body())
                .contains("braid_redis_messages_ready{vhost=\"/\",type=\"zset\"} 2\n")
                .contains("braid_redis_messages_scheduled{vhost=\"/\"} 13\n");

        client.ok("RENAME retry dead").expect("COPY bull:q:failed bull:r:delayed DB 1", ":1");
        client.expect("ZREM schedule a", ":1");
        assertThat(broker.http().get(STATUS).at("/messages/scheduled").asInt()).isEqualTo(11);
    }

    private String counts() throws IOException {
        var messages = broker.http().get(STATUS).path("messages");
        return messages.path("ready") + " " + messages.path("unacknowledged") + " " + messages.path("ready_in_lists")
                + " " + messages.path("ready_in_redis_streams");
    }
}
