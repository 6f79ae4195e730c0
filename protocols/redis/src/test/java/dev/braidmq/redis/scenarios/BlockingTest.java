package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static dev.braidmq.redis.scenarios.RespSocket.request;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Clients that wait for an item. */
class BlockingTest extends WithRedis {
    @Test
    void waitersAreServedFirstComeFirstServed() throws Exception {
        var first = connect().block("BLPOP other l 0");
        var second = connect().block("BRPOPLPUSH l taken 0");
        var third = connect().block("BLMPOP 0 1 l LEFT COUNT 2");

        var producer = connect().write(request("RPUSH l a b c d") + request("LPOP l"));

        assertThat(List.of(producer.read(), producer.read())).containsExactly(":4", "nil");
        assertThat(List.of(first.read(), second.read(), third.read())).containsExactly("[l a]", "d", "[l [b c]]");
    }

    @Test
    void pushThatRacesWithTheStartOfAPopWakesIt() throws Exception {
        var worker = connect();
        var producer = connect();

        for (int i = 0; i < 200; i++) {
            worker.send("BLPOP l 0");
            producer.expect("RPUSH l " + i, ":1");
            assertThat(worker.read()).isEqualTo("[l " + i + "]");
        }
    }

    @Test
    void eachCompletedMoveIsAnsweredWhileTheNextOneWaits() throws Exception {
        var worker = connect().write(request("BRPOPLPUSH l taken 0").repeat(20) + request("LLEN taken"));
        var producer = connect();

        for (int i = 0; i < 20; i++) {
            producer.expect("LPUSH l " + i, ":1");
            assertThat(worker.read()).isEqualTo(String.valueOf(i));
        }
        assertThat(worker.read()).isEqualTo(":20");
    }

    @Test
    void clientThatHangsUpIsForgottenAtOnceAndGetsNothing() throws Exception {
        var plain = connect().block("BLPOP l 0");
        var pipelining = connect().block("BLPOP l 400").send("SET k", "x".repeat(300_000));
        awaitInfo("blocked_clients:2");

        plain.close();
        pipelining.close();

        awaitInfo("blocked_clients:0");
        connect().expect("RPUSH l a", ":1").expect("LLEN l", ":1").expect("EXISTS k", ":0");
    }

    @Test
    void clientThatSendsWithoutEndWhileBlockedIsSentAway() throws Exception {
        var client = connect().block("BLPOP l 0").write(request("PING").repeat(MIB));

        assertThat(client.rest()).startsWith("-ERR").contains("while it is blocked");
        connect().expect("RPUSH l a", ":1").expect("LLEN l", ":1");
    }

    @Test
    void waiterWithNoRoomIsPassedOverUntilItHasRead() throws Exception {
        var producer = connect();
        var slow = connectSlowReader();
        assertThat(slow.ask("HELLO 3")).startsWith("%");
        slow.expect("SUBSCRIBE news", ">[subscribe news :1]").block("BLPOP l 0");
        var quick = connect().block("BLPOP l 0");
        assertThat(producer.ask("PUBLISH news", "x".repeat(15 * MIB))).isEqualTo(":1");

        producer.expect("RPUSH l a b", ":2");

        assertThat(quick.read()).isEqualTo("[l a]");
        producer.expect("LRANGE l 0 -1", "[b]");
        assertThat(slow.read()).hasSizeGreaterThan(15 * MIB);
        assertThat(slow.read()).isEqualTo("[l b]");
    }

    @Test
    void timeoutGivesNilAndTheNextCommandRuns() throws Exception {
        var client = connect().write(request("BZPOPMIN z 0.01") + request("XREAD BLOCK 1 STREAMS x $") + "PING\r\n");

        assertThat(List.of(client.read(), client.read(), client.read())).containsExactly("nil", "nil", "+PONG");
        client.expect("ZADD z 1 m", ":1").expect("ZCARD z", ":1");
    }

    @Test
    void waiterSeesOnlyTheEndOfATransaction() throws Exception {
        var worker = connect().block("BLPOP l 0");
        var producer = connect().ok("MULTI");
        for (var command : List.of("RPUSH l a", "DEL l", "RPUSH l b", "BLPOP empty 0")) {
            producer.expect(command, "+QUEUED");
        }

        producer.expect("EXEC", "[:1 :1 :1 nil]");

        assertThat(worker.read()).isEqualTo("[l b]");
    }

    @Test
    void moveToAKeyOfAnotherTypeFailsAndLeavesTheItem() throws Exception {
        var mover = connect().block("BLMOVE l text LEFT LEFT 0");
        var next = connect().block("BLPOP l 0");

        connect().ok("SET text x").expect("RPUSH l a", ":1");

        assertThat(mover.read()).startsWith("-WRONGTYPE");
        assertThat(next.read()).isEqualTo("[l a]");
    }

    @Test
    void groupReaderIsToldWhenItsStreamGoesAndOthersCanBeUnblocked() throws Exception {
        var admin = connect().ok("XGROUP CREATE x g $ MKSTREAM");
        var reader = connect().block("XREADGROUP GROUP g c BLOCK 0 STREAMS x >");
        var popper = connect();
        var id = popper.ask("CLIENT ID").substring(1);
        popper.block("BLPOP x2 0");

        admin.expect("DEL x", ":1").expect("CLIENT UNBLOCK " + id + " ERROR", ":1");

        assertThat(reader.read()).isEqualTo("-UNBLOCKED the stream key no longer exists");
        assertThat(popper.read()).isEqualTo("-UNBLOCKED client unblocked via CLIENT UNBLOCK");
    }
}
