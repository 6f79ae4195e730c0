package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Messages.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Workers drain below the watermark, and the reserve is kept for pops and deletes. */
class FullDiskTest extends WithRedis {
    private static final long LOW_BYTES = 200L * MIB;
    private static final long RESERVE_BYTES = 100L * MIB;
    private static final String TOO_MUCH = "x".repeat(3 * MIB + 1);
    private static final String WORK =
            "return redis.call('hset', 'job:' .. redis.call('lpop', 'wait'), 'result', ARGV[1])";

    @Test
    void aScriptThatPopsAndThenWritesGoesOnUntilTheKeysHaveGrownInTheReserveAndIsThenRefusedWhole() throws Exception {
        var client = connect().expect("RPUSH wait a b c", ":3");
        broker.leaveFree(LOW_BYTES);
        assertThat(client.ask("EVAL", WORK, "0", "done")).isEqualTo(":1");

        broker.leaveFree(RESERVE_BYTES);

        assertThat(client.ask("EVAL", WORK, "0", TOO_MUCH)).isEqualTo(":1");
        assertThat(client.ask("EVAL", WORK, "0", "done")).startsWith("-OOM").contains("pops and deletes");
        client.expect("LRANGE wait 0 -1", "[c]").expect("DEL job:b", ":1");
        assertThat(client.ask("EVAL", WORK, "0", "done")).isEqualTo(":1");
        restart();
        connect().expect("FLUSHALL", "+OK").expect("DBSIZE", ":0");
    }

    @Test
    void workersThatLeaveNothingBehindGoOnWithNoSpaceAtAll() throws Exception {
        var client = connect();
        for (int i = 0; i < 80; i++) {
            client.ask("RPUSH wait " + i);
        }
        broker.leaveFree(0);

        for (int i = 0; i < 80; i++) {
            assertThat(client.ask("EVAL", WORK, "0", "x".repeat(50_000))).isEqualTo(":1");
            client.expect("SET lock token", "+OK").expect("DEL lock job:" + i, ":2");
        }

        assertThat(client.ask("RPUSH wait more")).startsWith("-OOM");
    }

    @Test
    void aScriptThatOnlyRemovesGoesOnInTheReserve() throws Exception {
        var client = connect().expect("RPUSH wait a b", ":2").expect("HSET job:a k v", ":1");
        useUpWhatWorkersMayAdd();

        assertThat(client.ask("EVAL", "return redis.call('DEL', 'job:' .. redis.call('LPOP', 'wait'))", "0"))
                .isEqualTo(":1");
    }

    /** The scripts write what BullMQ's pause and clean do. */
    @Test
    void aQueueCanBePausedAndCleanedInTheReserveThoughThoseScriptsAdd() throws Exception {
        var client = connect().expect("RPUSH wait a b", ":2").expect("HSET job:a k " + "x".repeat(1000), ":1");
        var pause =
                "redis.call('HSET', 'q:meta', 'paused', 1) return #redis.call('XADD', 'q:events', '*', 'event', 'paused') > 0";
        var clean = "local id = redis.call('LINDEX', 'wait', 0)"
                + " if id then redis.call('LSET', 'wait', 0, '') redis.call('DEL', 'job:' .. id) end"
                + " local count = redis.call('LREM', 'wait', 0, '')"
                + " redis.call('XADD', 'q:events', '*', 'event', 'cleaned', 'count', count) return count";
        useUpWhatWorkersMayAdd();

        assertThat(client.ask("EVAL", pause, "0")).isEqualTo(":1");
        assertThat(client.ask("EVAL", clean, "0")).isEqualTo(":1");
        client.expect("LPOP wait", "b");
        assertThat(client.ask("EVAL", clean, "0")).isEqualTo(":0");
        client.expect("EXISTS wait job:a", ":0").expect("XLEN q:events", ":3");
    }

    @Test
    void aScriptThatBeginsByDeletingIsRefusedOnceItHasGrownTheKeysUntilThereIsRoom() throws Exception {
        var client = connect().expect("RPUSH wait a b", ":2");
        var finish = "redis.call('LTRIM', 'wait', 1, -1) return redis.call('RPUSH', 'done', 'result')";
        useUpWhatWorkersMayAdd();

        assertThat(client.ask("EVAL", finish, "0")).isEqualTo(":1");
        assertThat(client.ask("EVAL", finish, "0")).startsWith("-OOM");
        client.expect("DEL job:large", ":1");
        assertThat(client.ask("EVAL", finish, "0")).isEqualTo(":2");
    }

    @Test
    void aScriptThatComputesItsCommandsFinishesOnceAndIsThenKnownToAdd() throws Exception {
        var client = connect().expect("RPUSH wait a b", ":2");
        var script = "return redis.call(ARGV[1], redis.call('lpop', 'wait'), 'result')";
        useUpWhatWorkersMayAdd();

        assertThat(client.ask("EVAL", script, "0", "sadd")).isEqualTo(":1");
        assertThat(client.ask("EVAL", script, "0", "sadd")).startsWith("-OOM");

        client.expect("LRANGE wait 0 -1", "[b]");
    }

    @Test
    void aTransactionThatMightBeRefusedHalfwayIsRefusedWhole() throws Exception {
        var client = connect().expect("RPUSH wait a b", ":2");
        useUpWhatWorkersMayAdd();

        client.expect("MULTI", "+OK").expect("LPOP wait", "+QUEUED");
        assertThat(client.ask("EVAL", WORK, "0", "done")).isEqualTo("+QUEUED");
        assertThat(client.ask("EXEC")).startsWith("-EXECABORT").contains("OOM");

        client.expect("MULTI", "+OK").expect("LPOP wait", "+QUEUED").expect("DEL other", "+QUEUED");
        client.expect("EXEC", "[a :0]");
    }

    @Test
    void aWorkerMayNoteWhatItHasPoppedBelowTheWatermarkButNobodyMayEnqueue() throws Exception {
        var worker = connect().expect("RPUSH wait a", ":1");
        var other = connect();
        broker.leaveFree(LOW_BYTES);
        assertThat(other.ask("HSET unacked 1 a")).startsWith("-OOM");

        worker.expect("RPOP wait", "a");

        other.expect("MULTI", "+OK").expect("ZADD index 1 a", "+QUEUED").expect("HSET unacked 1 a", "+QUEUED");
        other.expect("EXEC", "[:1 :1]");
        assertThat(other.ask("EVAL", "return redis.call('SET', 'lock', 'token')", "0"))
                .isEqualTo("+OK");
        assertThat(other.ask("RPUSH wait b")).startsWith("-OOM");
        assertThat(other.ask("EVAL", "return redis.call('LPUSH', 'wait', redis.call('INCR', 'id'))", "0"))
                .startsWith("-OOM");
        assertThat(other.ask("SET large", "x".repeat(20_000))).startsWith("-OOM");
        other.expect("EXISTS id wait large", ":0");
    }

    @Test
    void movesCannotGrowTheKeysWithoutBoundInTheReserve() throws Exception {
        var client = connect();
        for (int i = 0; i < 100; i++) {
            client.ask("RPUSH wait job");
        }
        broker.leaveFree(RESERVE_BYTES);

        int moved = 0;
        while (moved < 100
                && client.ask("RPOPLPUSH wait", moved + "k".repeat(60_000)).equals("job")) {
            moved++;
        }

        assertThat(moved).isBetween(50, 80);
        client.expect("LLEN wait", ":" + (100 - moved))
                .expect("LPOP wait", "job")
                .expect("FLUSHALL", "+OK");
    }

    private void useUpWhatWorkersMayAdd() throws Exception {
        var client = connect().expect("LPUSH wait large", ":3");
        broker.leaveFree(RESERVE_BYTES);
        assertThat(client.ask("EVAL", WORK, "0", TOO_MUCH)).isEqualTo(":1");
        broker.leaveFree(0);
    }
}
