package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.broker.fixture.Waiting.eventually;
import static dev.braidmq.redis.scenarios.RespSocket.request;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is too large, or too many, is refused and loses nothing. */
class LimitsTest extends WithRedis {
    private static final String MEGABYTE = "x".repeat(MIB);

    /** Long names make a thousand pending entries weigh as much as 400,000 do. */
    @Test
    void noCommandWalksThroughPendingEntriesWithoutBound() throws Exception {
        var client = connect().ok("XGROUP CREATE s g 0 MKSTREAM");
        client.ask("EVAL", "for i = 1, 1100 do redis.call('xadd', 's', i .. '-0', 'n', i) end", "0");
        var ann = "a".repeat(64_000);
        client.ask("XREADGROUP GROUP g " + ann + " COUNT 700 STREAMS s >");
        client.ask("XREADGROUP GROUP g " + "b".repeat(64_000) + " COUNT 400 STREAMS s >");

        assertThat(client.ask("XPENDING s g IDLE 86400000 - + 10"))
                .startsWith("-ERR")
                .contains("before 1046-0");
        client.expect("XPENDING s g IDLE 86400000 - 1045 10", "[]")
                .expect("XPENDING s g IDLE 86400000 1046 + 10", "[]");
        client.expect("XAUTOCLAIM s g cy 86400000 0 COUNT 9999", "[67-0 [] []]");
        assertThat(client.ask("XGROUP DELCONSUMER s g", ann)).startsWith("-ERR").contains("acknowledge or claim");
        client.ask("EVAL", "for i = 701, 1000 do redis.call('xack', 's', 'g', i .. '-0') end", "0");
        assertThat(client.ask("XGROUP DELCONSUMER s g", ann)).isEqualTo(":700");
    }

    @Test
    void valueAboveTheMessageSizeIsRefusedHoweverItIsMade() throws Exception {
        broker.set("max-message-size", 1000);
        var client = connect();

        assertThat(client.ask("RPUSH l", "x".repeat(1000))).isEqualTo(":1");
        assertThat(client.ask("RPUSH l a", "x".repeat(1001))).contains("--max-message-size");
        assertThat(client.ask("SETRANGE s 1000 x")).contains("maximum allowed size");
        client.expect("SETRANGE s 999 x", ":1000");
        assertThat(client.ask("APPEND s x")).contains("maximum allowed size");
        client.expect("LLEN l", ":1").expect("STRLEN s", ":1000");
    }

    @Test
    void valueThatCouldNotBeReadBackIsRefusedWhateverTheMessageSize() throws Exception {
        broker.set("max-message-size", "512MiB");
        var client = connect();
        var largest = MEGABYTE.repeat(32);

        assertThat(client.ask("RPUSH l", largest + "x")).contains("33554432 that a Redis value may have");

        assertThat(client.ask("SETEX k 100", largest)).isEqualTo("+OK");
        client.expect("TTL k", ":100").expect("LLEN l", ":0");
        assertThat(client.ask("GET k").length()).isEqualTo(largest.length());
    }

    @Test
    void transactionThatIsTooLargeOrLostACommandRunsNothing() throws Exception {
        broker.set("max-message-size", MIB);
        var client = connect().ok("MULTI").expect("RPUSH l a", "+QUEUED");
        assertThat(client.ask("RPUSH l", MEGABYTE + "x")).startsWith("-ERR");
        assertThat(client.ask("EXEC")).startsWith("-EXECABORT");

        client.ok("MULTI");
        var replies = new ArrayList<String>();
        for (int i = 0; i < 18; i++) {
            replies.add(client.ask("RPUSH l", MEGABYTE));
        }

        assertThat(replies).anyMatch(reply -> reply.startsWith("-ERR the transaction is larger"));
        assertThat(client.ask("EXEC")).startsWith("-EXECABORT");
        client.expect("LLEN l", ":0");
    }

    @Test
    void replyThatIsTooLargeIsRefusedBeforeAnythingIsPopped() throws Exception {
        broker.set("max-message-size", MIB);
        var client = connect().ok("XGROUP CREATE x g 0 MKSTREAM");
        for (int i = 1; i <= 18; i++) {
            assertThat(client.ask("RPUSH l", MEGABYTE)).isEqualTo(":" + i);
            assertThat(client.ask("XADD x " + i + " f", MEGABYTE)).isEqualTo(i + "-0");
        }

        for (var command : List.of(
                "LRANGE l 0 -1", "LPOP l 18", "BLMPOP 0 1 l RIGHT COUNT 18", "XREADGROUP GROUP g c STREAMS x >")) {
            assertThat(client.ask(command)).as(command).startsWith("-ERR").contains("ask for less");
        }
        client.ok("MULTI")
                .expect("LPOP l 10", "+QUEUED")
                .expect("LPOP l 8", "+QUEUED")
                .expect("LLEN l", "+QUEUED");

        assertThat(client.ask("EXEC").replace(MEGABYTE, ""))
                .contains("ask for less")
                .endsWith(" :8]");
        client.expect("XPENDING x g", "[:0 nil nil nil]");
    }

    @Test
    void transactionWritesNothingAfterARefusalThatRedisWouldNotGive() throws Exception {
        broker.set("max-message-size", MIB);
        var client = connect();
        // The first length passes the limit on a reply, and the second that on one key's values.
        for (int length : new int[] {18, 33}) {
            while (!client.ask("LLEN l").equals(":" + length)) {
                client.ask("RPUSH l", MEGABYTE);
            }
            for (var read : List.of(request("LRANGE l 0 -1"), script("return redis.call('LRANGE', 'l', 0, -1)"))) {
                client.ok("MULTI");
                for (var each : List.of(read, request("DEL l"), script("redis.call('DEL', 'l')"), request("LLEN l"))) {
                    assertThat(client.write(each).read()).isEqualTo("+QUEUED");
                }

                assertThat(client.ask("EXEC")).matches("\\[-ERR .*ask for less.*( -ERR not run.*){2} :" + length + "]");
            }
        }
        client.ok("MULTI").expect("INCR l", "+QUEUED").expect("DEL l", "+QUEUED");
        assertThat(client.ask("EXEC")).startsWith("[-WRONGTYPE").endsWith(" :1]");
    }

    @Test
    void countThatAsksForEndlessRepeatsIsRefused() throws Exception {
        var client =
                connect().expect("SADD s a", ":1").expect("HSET h f v", ":1").expect("ZADD z 1 m", ":1");

        for (var command : List.of("SRANDMEMBER s", "HRANDFIELD h", "ZRANDMEMBER z")) {
            assertThat(client.ask(command + " -4000000000")).startsWith("-ERR");
        }
    }

    @Test
    void keyThatIsCombinedWithItselfEndlesslyIsRefusedAndTheTargetStays() throws Exception {
        var client = connect().expect("SADD s" + fields(0), ":101").ok("SET target v");

        assertThat(client.ask("SUNIONSTORE target" + " s".repeat(100_000))).contains("combine fewer keys");
        client.expect("GET target", "v");
    }

    @Test
    void largeRepliesWaitWhileOtherClientsHoardOutputAndSmallerOnesGoOn() throws Exception {
        var client = connect();
        assertThat(client.ask("SET big", MEGABYTE.repeat(15))).isEqualTo("+OK");
        assertThat(client.ask("RPUSH l", MEGABYTE, MEGABYTE.repeat(10))).isEqualTo(":2");
        var subscriber = connect();
        subscriber.ask("SUBSCRIBE news");
        var hoarders = new ArrayList<RespSocket>();
        for (int i = 0; i < 6; i++) {
            hoarders.add(connectSlowReader().send("GET big"));
        }
        eventually(() ->
                assertThat(client.ask("CLIENT LIST").split("omem=\\d{8}", -1)).hasSize(7));
        connectSlowReader().block("GET big");

        assertThat(client.ask("LPOP l")).isEqualTo(MEGABYTE);
        assertThat(client.ask("PUBLISH news", MEGABYTE + "x")).isEqualTo(":1");
        assertThat(subscriber.read()).contains(MEGABYTE);
        var worker = connect().block("LPOP l");
        client.expect("LLEN l", ":1");

        hoarders.get(0).close();
        hoarders.get(1).close();
        assertThat(worker.read()).hasSize(10 * MEGABYTE.length());
    }

    @Test
    void unreadRepliesOfScriptsAndTransactionsHoldUpNobodyElseAndArriveWhole() throws Exception {
        var client = connect();
        var value = "0123456789abcde".repeat(MIB);
        assertThat(client.ask("SET big", value)).isEqualTo("+OK");
        var byScript = script("redis.call('INCR', 'runs') return {redis.call('GET', 'big'), redis.call('GET', 'big')}");
        var byTransaction =
                request("MULTI") + request("INCR runs") + request("GET big").repeat(2) + request("EXEC");
        for (int i = 1; i <= 5; i++) {
            connectSlowReader().write((i % 2 == 0 ? byTransaction : byScript) + request("INCR later"));
            var runs = Integer.toString(i);
            eventually(() -> client.expect("GET runs", runs));
        }

        assertThat(client.ask("EVAL", "return redis.call('GET', 'runs')", "0")).isEqualTo("5");
        var amqp = broker.client();
        amqp.queue("q");
        amqp.fill("q", "delivered");
        assertThat(amqp.consume("q").next().getBody()).asString().isEqualTo("delivered");
        var reader = connect().write(byScript + request("INCR later"));
        assertThat(reader.read().equals("[" + value + " " + value + "]")).isTrue();
        assertThat(reader.read()).as("only a client that reads goes on").isEqualTo(":1");

        broker.leaveFree(0);
        assertThat(reader.write(script("return redis.call('GET', 'big')")).rest())
                .isEmpty();
        client.expect("GET later", "1");
    }

    @Test
    void keysThatOutgrowTheCacheRefuseNoWriteAndAreNoProblem() throws Exception {
        broker.set("redis-max-memory", MIB);
        var client = connect();
        for (int round = 0; round < 300; round++) {
            client.expect("HSET jobs" + fields(round), ":100").expect("HSET job" + round + fields(round), ":100");
        }

        client.expect("HLEN jobs", ":30000").expect("HGET jobs 7-7", "done").expect("HGET job7 7-7", "done");
        assertThat(client.ask("EVAL", "#!lua flags=allow-oom\nreturn redis.call('INCR', 'n')", "0"))
                .isEqualTo(":1");
        assertThat(broker.http().send("GET", "/health", null).body()).doesNotContain("Redis");
    }

    @Test
    void membersThatWouldNotFitInMemoryTogetherAreReadInParts() throws Exception {
        broker.set("redis-max-memory", MIB);
        var client = connect();
        for (int score = 0; score < 33; score++) {
            assertThat(client.ask("ZADD z " + score, score + MEGABYTE)).isEqualTo(":1");
        }

        assertThat(client.ask("ZREMRANGEBYRANK z 0 31")).startsWith("-ERR").contains("ask for less");
        assertThat(client.ask("ZUNIONSTORE other 1 z")).startsWith("-ERR").contains("ask for less");
        client.expect("ZREMRANGEBYRANK z 0 15", ":16").expect("ZCARD z", ":17");
    }

    @Test
    void onAFullDiskWritesAreRefusedWhileReadsPopsAndDeletesGoOn() throws Exception {
        connect().expect("RPUSH l a b", ":2");
        broker.set("disk-free-min", 1L << 60);
        restart();
        var client = connect();

        eventually(() -> assertThat(client.ask("SET k v")).startsWith("-OOM").contains("--disk-free-min"));

        client.expect("LPOP l", "a").expect("LRANGE l 0 -1", "[b]").expect("DEL l", ":1");
    }

    @Test
    void onAFullDiskAScriptMayAddOnlyOnceItHasChangedSomething() throws Exception {
        connect().expect("ZADD due 5 job", ":1");
        broker.set("disk-free-min", 1L << 60);
        restart();
        var client = connect();
        eventually(() -> assertThat(client.ask("SET k v")).startsWith("-OOM"));
        var script = "redis.call('ZREMRANGEBYSCORE', 'due', 0, ARGV[1]) return redis.call('RPUSH', 'l', 'job')";

        assertThat(client.ask("EVAL", script, "0", "4")).startsWith("-OOM").contains("--disk-free-min");
        assertThat(client.ask("EVAL", script, "0", "5")).isEqualTo(":1");
        assertThat(client.ask("RPUSH l more")).startsWith("-OOM");
    }

    @Test
    void clientBeyondTheConnectionLimitIsToldSo() throws Exception {
        broker.set("max-connections", 1);
        var first = connect().expect("PING", "+PONG");

        assertThat(connect().rest()).startsWith("-ERR max number of clients reached");
        first.expect("PING", "+PONG");
    }

    private static String script(String source) {
        return request("EVAL", source, "0");
    }

    private static String fields(int round) {
        var fields = new StringBuilder();
        for (int i = 0; i < 100; i++) {
            fields.append(' ').append(round).append('-').append(i).append(" done");
        }
        return fields.toString();
    }
}
