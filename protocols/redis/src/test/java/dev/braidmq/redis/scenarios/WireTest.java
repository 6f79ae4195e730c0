package dev.braidmq.redis.scenarios;

import static dev.braidmq.redis.scenarios.RespSocket.request;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Framing, the two versions of RESP, and what clients ask about the server. */
class WireTest extends WithRedis {
    @Test
    void inlineAndPipelinedCommandsAreAnsweredInOrder() throws Exception {
        var client = connect().write("ping\r\n\r\nset k \"a b\"\n" + request("GeT k") + "quit\r\nping\r\n");

        assertThat(client.rest()).isEqualTo("+PONG\r\n+OK\r\n$3\r\na b\r\n+OK\r\n");
    }

    @Test
    void keysAndValuesAreAnyBytes() throws Exception {
        var key = "\0\r\n\377 \6\26";
        var client = connect();

        assertThat(client.ask("RPUSH", key, key, "")).isEqualTo(":2");
        assertThat(client.ask("KEYS *")).isEqualTo("[" + key + "]");
        assertThat(client.ask("LPOP", key, "5")).isEqualTo("[" + key + " ]");
    }

    @Test
    void helloChoosesTheTypesOfReplies() throws Exception {
        var client = connect().expect("HSET h f v", ":1").expect("ZADD z 1.5 m", ":1");
        client.expect("HGETALL h", "[f v]").expect("ZRANGE z 0 -1 WITHSCORES", "[m 1.5]");

        assertThat(client.ask("HELLO 3 SETNAME me")).startsWith("%[server redis version 7.0.15 proto :3");

        client.expect("HGETALL h", "%[f v]").expect("ZRANGE z 0 -1 WITHSCORES", "[[m ,1.5]]");
        client.expect("HELLO 4", "-NOPROTO unsupported protocol version").expect("CLIENT GETNAME", "me");
        client.expect("RESET", "+RESET").expect("HGETALL h", "[f v]").expect("CLIENT GETNAME", "nil");
    }

    @Test
    void repliesAreLeftOutOnRequestAndASingleNodeHasNoReplicaToWaitFor() throws Exception {
        var client = connect().send("CLIENT REPLY SKIP").send("INCR n").expect("INCR n", ":2");
        client.send("CLIENT REPLY OFF").send("BLPOP none 0.001").send("INCR n").send("GET");
        client.ok("CLIENT REPLY ON")
                .expect("GET n", "3")
                .expect("WAIT 0 0", ":0")
                .expect("WAIT 1 5", ":0");

        var id = client.ask("CLIENT ID").substring(1);
        client.block("WAIT 1 0");
        connect().expect("CLIENT UNBLOCK " + id, ":1");
        assertThat(client.read()).isEqualTo(":0");
    }

    @Test
    void unknownCommandIsAnErrorThatCannotBreakTheFraming() throws Exception {
        var client = connect();

        assertThat(client.ask("PFADD", "a\r\n+OK"))
                .isEqualTo("-ERR unknown command 'PFADD', with args beginning with: 'a  +OK' ");
        client.expect(
                "CLIENT MAINT_NOTIFICATIONS on", "-ERR unknown subcommand 'MAINT_NOTIFICATIONS'. Try CLIENT HELP.");
        client.expect("GET", "-ERR wrong number of arguments for 'get' command").expect("PING", "+PONG");
    }

    @Test
    void malformedInputClosesOnlyItsConnectionAfterEarlierReplies() throws Exception {
        var other = connect();

        assertThat(connect().write("RPUSH l a\r\n*1\r\n+x\r\nRPUSH l b\r\n").rest())
                .isEqualTo(":1\r\n-ERR Protocol error: expected '$', got '+'\r\n");
        other.expect("LRANGE l 0 -1", "[a]");
    }

    @Test
    void httpRequestRunsNothingFromItsBody() throws Exception {
        for (var method : new String[] {"POST", "PUT"}) {
            assertThat(connect()
                            .write(method + " / HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n")
                            .rest())
                    .doesNotContain("+OK");
        }
        connect().expect("EXISTS k", ":0");
    }

    @Test
    void serverDescribesItselfAsJobLibrariesExpect() throws Exception {
        var client = connect().ok("SELECT 2").ok("SET k v EX 100").expect("RPUSH l a", ":1");

        assertThat(client.ask("INFO"))
                .contains("redis_version:7.0.15\r\n", "maxmemory_policy:noeviction\r\n", "db2:keys=2,expires=1");
        assertThat(client.ask("INFO server")).contains("# Server").doesNotContain("# Memory");
        assertThat(client.ask("TIME")).isEqualTo("[" + broker.clock().instant().getEpochSecond() + " 0]");
        assertThat(client.ask("COMMAND INFO blpop")).startsWith("[[blpop :-3 [+write +blocking] :1 :-2 :1");
        client.expect("COMMAND GETKEYS ZUNIONSTORE d 2 a b WEIGHTS 1 2", "[d a b]");
        client.expect("COMMAND GETKEYS XREAD COUNT 1 STREAMS a b 0 0", "[a b]");
    }

    @Test
    void configSetRefusesWhatItWouldNotHonour() throws Exception {
        var client = connect().ok("CONFIG SET list-max-ziplist-size 5 maxmemory-policy noeviction");

        assertThat(client.ask("CONFIG SET maxmemory-policy allkeys-lru")).startsWith("-ERR CONFIG SET failed");
        client.expect("CONFIG GET append* save", "[appendfsync always appendonly yes save ]");
    }

    @Test
    void configDoesNotPromiseSyncsThatAreTurnedOff() throws Exception {
        broker.set("durability", "async");
        var client = connect().expect("CONFIG GET appendfsync", "[appendfsync everysec]");

        assertThat(client.ask("CONFIG SET appendfsync always")).startsWith("-ERR CONFIG SET failed");
    }

    @Test
    void flushTouchesOnlyRedisKeys() throws Exception {
        var amqp = broker.client();
        amqp.queue("q");
        var client = connect().ok("SET q 0").ok("SELECT 1").ok("SET q 1");

        client.ok("FLUSHDB").expect("GET q", "nil").ok("SELECT 0").expect("GET q", "0");
        client.ok("FLUSHALL").expect("DBSIZE", ":0");

        assertThat(amqp.hasQueue("q")).isTrue();
    }
}
