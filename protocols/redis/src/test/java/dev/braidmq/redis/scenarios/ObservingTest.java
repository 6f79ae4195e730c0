package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import redis.clients.jedis.Jedis;

/** MONITOR, SLOWLOG and the statistics of commands. */
class ObservingTest extends WithRedis {
    private static final String PREFIX = "\\+\\d{10}\\.\\d{6} \\[(\\d+) (?:127\\.0\\.0\\.1:\\d+|(lua))] ";

    @Test
    void monitorShowsEachCommandOfItsVhostOnceAndNoPassword() throws Exception {
        var stranger = inVhost("shop");
        var monitor = connect().ok("MONITOR");
        var client = connect();

        stranger.ok("SET theirs 1");
        client.ask("SET k", "a \"b\"\r\n\u001bÿ");
        client.ok("SELECT 3").ok("MULTI").expect("INCR n", "+QUEUED");
        client.ask("EVAL", "return redis.call('get', 'n')", "0");
        client.expect("EXEC", "[:1 1]").ok("AUTH guest guest");
        client.ask("HELLO 2 AUTH guest guest");
        client.ask("CONFIG SET requirepass secret");
        client.ask("ACL SETUSER ann >secret");
        client.ask("ECHO", "x".repeat(100_000));

        assertThat(lines(monitor, 10))
                .containsExactly(
                        "0 \"SET\" \"k\" \"a \\\"b\\\"\\r\\n\\x1b\\xff\"",
                        "3 \"SELECT\" \"3\"",
                        "3 \"MULTI\"",
                        "3 \"INCR\" \"n\"",
                        "3 \"EVAL\" \"return redis.call('get', 'n')\" \"0\"",
                        "3lua \"get\" \"n\"",
                        "3 \"EXEC\"",
                        "3 \"AUTH\" \"(redacted)\"",
                        "3 \"HELLO\" \"2\" \"(redacted)\"",
                        "3 \"CONFIG\" \"SET\" \"requirepass\" \"(redacted)\"");
        assertThat(monitor.read()).hasSizeLessThan(33_000).endsWith(" more bytes)\"");

        assertThat(client.ask("CLIENT LIST")).contains("flags=O");
        monitor.read();
        monitor.expect("RESET", "+RESET");
        client.ok("SET k v");
        monitor.expect("PING", "+PONG");
    }

    @Test
    void infoCountsHitsMissesAndExpiriesAndShowsWhatTheProcessTakes() throws Exception {
        var client = connect().ok("SET k v").ok("SET brief v EX 3600").expect("RPUSH l a", ":1");
        client.expect("GET k", "v").expect("LRANGE l 0 -1", "[a]").expect("EXISTS k absent l", ":2");
        client.expect("DBSIZE", ":3").expect("HLEN absent", ":0").expect("DEL absent", ":0");
        client.ask("EVAL", "return redis.call('get', 'absent')", "0");
        broker.advance(Duration.ofHours(2));

        awaitInfo("expired_keys:1");
        assertThat(connect().ask("INFO"))
                .contains("keyspace_hits:4\r\n", "keyspace_misses:3\r\n")
                .containsPattern("used_cpu_user:(?!0\\.0+\r)\\d+\\.\\d{6}\r\n")
                .containsPattern(OS.LINUX.isCurrentOs() ? "used_memory_rss:[1-9]\\d{6,}\r\n" : "used_memory:");
        assertThat(connect().ok("CONFIG RESETSTAT").ask("INFO stats"))
                .contains("keyspace_hits:0\r\n", "keyspace_misses:0\r\n", "expired_keys:0\r\n");
    }

    @Test
    void onlyAUserWithRightsOnEveryKeyLooksOrChanges() throws Exception {
        broker.http().user("app", "secret");
        var monitor = connect().ok("AUTH app secret").ok("MONITOR");
        broker.http().permit("app", "/", "^mine", ".*", "^mine");
        var client = connect().ok("AUTH app secret");

        for (var command : List.of(
                "MONITOR", "SLOWLOG GET", "SLOWLOG RESET", "CONFIG RESETSTAT", "CONFIG SET slowlog-max-len 0")) {
            assertThat(client.ask(command)).as(command).startsWith("-NOPERM");
        }
        assertThat(monitor.rest()).isEmpty();
    }

    @Test
    void monitorThatDoesNotReadIsClosedAndHoldsNobodyUp() throws Exception {
        connectSlowReader().ok("MONITOR");
        var client = connect();
        var script = "for i = 1, 200 do redis.call('exists', string.rep('k', 30000)) end";

        for (int round = 0; round < 8; round++) {
            assertThat(client.ask("EVAL", script, "0")).isEqualTo("nil");
        }

        eventually(() -> assertThat(client.ask("CLIENT LIST")).doesNotContain("flags=O"));
    }

    @Test
    void slowLogKeepsTheLatestCommandsOfItsVhostShortened() throws Exception {
        var stranger =
                inVhost("shop").ok("CONFIG SET slowlog-log-slower-than -1").ok("SLOWLOG RESET");
        var address = broker.address("redis");
        try (var jedis = new Jedis(address.getHostString(), address.getPort(), 60_000)) {
            jedis.clientSetname("worker");
            connect().ok("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 3");
            jedis.auth("guest", "guest");
            jedis.set("k", "v".repeat(130));
            jedis.rpush("jobs", "job ".repeat(40).split(" "));

            var entries = jedis.slowlogGet();

            assertThat(entries).hasSize(3);
            assertThat(entries.get(0).getArgs()).hasSize(32).endsWith("job", "... (11 more arguments)");
            assertThat(entries.get(0).getId()).isEqualTo(entries.get(1).getId() + 1);
            assertThat(entries.get(0).getClientName()).isEqualTo("worker");
            assertThat(entries.get(1).getArgs()).containsExactly("SET", "k", "v".repeat(128) + "... (2 more bytes)");
            assertThat(entries.get(2).getArgs()).containsExactly("AUTH", "(redacted)");
        }
        stranger.expect("SLOWLOG LEN", ":0").expect("CONFIG GET slowlog-max-len", "[slowlog-max-len 128]");

        var client = connect();
        assertThat(client.ask("CONFIG SET slowlog-max-len 9 slowlog-log-slower-than soon"))
                .startsWith("-ERR CONFIG SET failed");
        client.expect("CONFIG GET slowlog-*", "[slowlog-log-slower-than 0 slowlog-max-len 3]");
        client.ok("CONFIG SET slowlog-log-slower-than 3600000000").ok("SLOWLOG RESET");
        client.expect("SLOWLOG GET -1", "[]");
    }

    @Test
    void slowLogsTogetherAreBoundedWhateverTheirLength() throws Exception {
        var client = connect().ok("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 1000000");
        int count = 1000;

        client.write(RespSocket.request("EXISTS" + (" " + "k".repeat(128)).repeat(31))
                .repeat(count));
        for (int i = 0; i < count; i++) {
            client.read();
        }

        assertThat(Integer.parseInt(client.ask("SLOWLOG LEN").substring(1))).isBetween(700, 900);
    }

    @Test
    void commandsAndErrorsAreCountedForEachVhostAndOutlastTheirClients() throws Exception {
        inVhost("shop").ok("SET theirs 1");
        var client = connect().ok("SET k v");
        client.ask("LPUSH k x");
        client.ask("GET");
        client.ask("NOSUCH");
        client.ask("EVAL", "redis.call('get', 'k') return redis.error_reply('MINE it failed')", "0");
        client.ok("MULTI").expect("LPUSH k x", "+QUEUED").ask("EXEC");
        client.ok("QUIT");

        var observer = connect();
        assertThat(observer.ask("INFO all"))
                .containsPattern("cmdstat_set:calls=1,usec=\\d+,usec_per_call=[\\d.]+,rejected_calls=0,failed_calls=0")
                .containsPattern("cmdstat_lpush:calls=2,.*,rejected_calls=0,failed_calls=2")
                .containsPattern("cmdstat_get:calls=1,usec=0,.*,rejected_calls=1,failed_calls=0")
                .containsPattern("cmdstat_eval:calls=1,usec=[1-9].*,failed_calls=1")
                .contains("errorstat_ERR:count=2\r\nerrorstat_MINE:count=1\r\nerrorstat_WRONGTYPE:count=2\r\n")
                .contains("total_error_replies:5\r\n");
        assertThat(observer.ask("INFO")).doesNotContain("cmdstat");
        assertThat(observer.ask("LATENCY HISTOGRAM set get"))
                .matches("\\[set \\[calls :1 histogram_usec \\[:\\d+ :1]]]");

        observer.ok("CONFIG RESETSTAT");
        assertThat(observer.ask("INFO stats errorstats"))
                .contains("total_commands_processed:1\r\n")
                .contains("total_net_input_bytes:"
                        + RespSocket.request("INFO stats errorstats").length() + "\r\n")
                .doesNotContain("errorstat_");
    }

    @Test
    void commandThatWaitsForTheDiskCountsOnce() throws Exception {
        var value = "v".repeat(100_000);
        connect().ask("SET k", value);
        restart();
        var client = connect();

        assertThat(client.ask("GET k")).isEqualTo(value);

        assertThat(client.ask("INFO commandstats")).contains("cmdstat_get:calls=1,");
    }

    private RespSocket inVhost(String vhost) throws IOException {
        broker.http().vhost(vhost);
        broker.http().importUser("stranger", "secret", "");
        broker.http().permit("stranger", vhost, ".*", ".*", ".*");
        return connect().ok("AUTH stranger secret");
    }

    /** Returns each line without its time and its client's address. */
    private static List<String> lines(RespSocket monitor, int count) throws IOException {
        var lines = new ArrayList<String>();
        while (lines.size() < count) {
            lines.add(monitor.read().replaceFirst(PREFIX, "$1$2 "));
        }
        return lines;
    }
}
