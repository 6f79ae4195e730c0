package dev.braidmq.redis.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.broker.fixture.Logs;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.params.SetParams;

/** Scripts on a broker. The language and the sandbox have tests of their own, beside them. */
class ScriptTest extends WithJedis {
    private static final List<String> NONE = List.of();

    @Test
    void repliesBecomeLuaValuesInEitherVersion() {
        var jedis = connect();
        jedis.hset("hash", "field", "value");
        jedis.zadd("zset", 1.5, "member");
        jedis.sadd("set", "member");

        assertThat(jedis.eval("""
                        return {redis.call('SET', 'k', 1).ok, redis.call('INCR', 'k') + 1, tostring(redis.call('GET', 'no')),
                          redis.call('HGETALL', 'hash'), redis.call('ZSCORE', 'zset', 'member'),
                          redis.call('LRANGE', 'no', 0, -1), redis.pcall('LPOP', 'k').err:sub(1, 9)}"""))
                .isEqualTo(List.of("OK", 3L, "false", List.of("field", "value"), "1.5", NONE, "WRONGTYPE"));
        assertThat(jedis.eval("""
                        redis.setresp(3)
                        return {tostring(redis.call('GET', 'no')), redis.call('HGETALL', 'hash').map.field,
                          redis.call('ZSCORE', 'zset', 'member').double * 2,
                          tostring(redis.call('SMEMBERS', 'set').set.member)}""")).isEqualTo(List.of("nil", "value", 3L, "true"));
    }

    /** The script grows until it is slow, however fast the machine is. */
    @Test
    void slowScriptIsLoggedWithItsClient() throws Exception {
        var jedis = connect();
        jedis.clientSetname("reports");
        List<String> lines = List.of();
        for (long loops = 100_000; lines.stream().noneMatch(line -> line.contains("EVAL")); loops *= 2) {
            var script = "for i = 1, " + loops + " do end";
            lines = Logs.of("dev.braidmq.net.TimeSlices", () -> {
                jedis.eval(script);
                jedis.ping();
            });
        }

        assertThat(lines)
                .anyMatch(line -> line.matches("No other client was served for \\d+ ms during Redis's EVAL"
                        + " by '.*' in vhost '/' named 'reports' from 127.0.0.1:\\d+"));
    }

    @Test
    void scriptIsKnownByItsHashUntilAFlushOrARestart() {
        var jedis = connect();
        var sha = jedis.scriptLoad("return KEYS[1] .. ARGV[1]");
        assertThat(jedis.evalsha(sha, List.of("a"), List.of("b"))).isEqualTo("ab");
        assertThat(jedis.scriptExists(sha, "0".repeat(40))).containsExactly(true, false);

        jedis.scriptFlush();
        assertThatThrownBy(() -> jedis.evalsha(sha)).isInstanceOf(JedisNoScriptException.class);

        jedis.scriptLoad("return KEYS[1] .. ARGV[1]");
        assertThatThrownBy(() -> restart().evalsha(sha)).isInstanceOf(JedisNoScriptException.class);
    }

    @Test
    void failingScriptNamesItsLineAndKeepsItsEarlierWrites() {
        assertThatThrownBy(() -> connect().eval("redis.call('SET', 'k', 'v')\nredis.call('LPOP', 'k')"))
                .hasMessageMatching("WRONGTYPE .* script: [0-9a-f]{40}, on @user_script:2\\.");

        assertThat(restart().get("k")).isEqualTo("v");
    }

    @Test
    void scriptNeitherWaitsNorChangesItsConnection() {
        var jedis = connect();

        assertThat(jedis.eval("return redis.call('BLPOP', 'empty', 0)")).isNull();
        jedis.eval("redis.call('SELECT', 5) redis.call('SET', 'k', 'five')");
        for (var command : List.of("'MULTI'", "'SUBSCRIBE', 'c'", "'EVAL', 'return 1', 0", "'AUTH', 'a'")) {
            assertThatThrownBy(() -> jedis.eval("redis.call(" + command + ")")).hasMessageContaining("not allowed");
        }

        assertThat(jedis.get("k")).isNull();
        jedis.select(5);
        assertThat(jedis.get("k")).isEqualTo("five");
    }

    @Test
    void readOnlyScriptCannotWrite() {
        var jedis = connect();
        jedis.set("k", "v");

        assertThat(jedis.evalReadonly("return redis.call('GET', 'k')", NONE, NONE))
                .isEqualTo("v");
        assertThatThrownBy(() -> jedis.evalReadonly("redis.call('DEL', 'k')", NONE, NONE))
                .hasMessageContaining("not allowed from read-only scripts");
        assertThatThrownBy(() -> jedis.eval("#!lua flags=no-writes\nredis.call('DEL', 'k')"))
                .hasMessageContaining("not allowed from read-only scripts");
    }

    @Test
    void failedScriptInATransactionIsOneOfItsReplies() {
        var transaction = connect().multi();
        transaction.eval("local t = {1} t[2] = t return t");
        transaction.eval("return redis.call('INCR', 'n')");

        var replies = transaction.exec();

        assertThat(replies).hasSize(2).endsWith(1L);
        assertThat((Exception) replies.get(0)).hasMessageContaining("stack limit");
    }

    @Test
    void waiterSeesOnlyTheEndOfAScript() throws Exception {
        var waiter = connect();
        var taken = threads.submit(() -> waiter.blpop(0, "jobs"));
        var jedis = connect();
        awaitBlocked(jedis, 1);

        jedis.eval("redis.call('RPUSH', 'jobs', 'a') redis.call('DEL', 'jobs') redis.call('RPUSH', 'jobs', 'b')");

        assertThat(taken.get()).containsExactly("jobs", "b");
    }

    @Test
    void scriptSeesExpiry() {
        var jedis = connect();
        jedis.set("lock", "mine", SetParams.setParams().px(1000));
        var script = "return {redis.call('PTTL', 'lock'), redis.call('GET', 'lock')}";
        assertThat(jedis.eval(script)).isEqualTo(List.of(1000L, "mine"));

        broker.advance(Duration.ofSeconds(2));

        assertThat(jedis.eval(script)).isEqualTo(Arrays.asList(-2L, null));
    }

    @Test
    void scriptHasTheRightsAndTheVhostOfItsUser() throws Exception {
        broker.http().vhost("shop");
        broker.http().importUser("app", "secret", "");
        broker.http().permit("app", "shop", "", "^app:.*", "^app:.*");
        var outsider = connect();
        outsider.set("app:k", "not for app");
        var sha = outsider.scriptLoad("return 'private'");
        var app = connect();
        app.auth("app", "secret");

        assertThat(app.eval("return redis.call('GET', 'app:k')")).isNull();
        assertThatThrownBy(() -> app.eval("redis.call('SET', 'other', 1)")).hasMessageStartingWith("NOPERM");
        assertThatThrownBy(() -> app.evalsha(sha)).isInstanceOf(JedisNoScriptException.class);
        app.scriptFlush();
        assertThat(outsider.evalsha(sha)).isEqualTo("private");
    }

    @Test
    void runawayScriptIsStoppedAndEveryProtocolGoesOn() throws Exception {
        broker.set("redis-script-timeout", "300ms").set("redis-script-memory", "2MiB");
        var amqp = broker.client();
        amqp.queue("q");
        var jedis = connect();

        assertThatThrownBy(() -> jedis.eval("while true do redis.pcall('INCR', 'turns') end"))
                .hasMessageContaining("--redis-script-timeout");
        assertThatThrownBy(() -> jedis.eval("return ('x'):rep(2^24)")).hasMessageContaining("--redis-script-memory");

        assertThat(Long.parseLong(jedis.get("turns"))).isPositive();
        amqp.fill("q", "after");
        assertThat(amqp.drain("q")).containsExactly("after");
    }

    @Test
    void replyThatIsTooLargeForAScriptStopsItAndHarmsNoKey() {
        broker.set("redis-script-memory", "1MiB");
        var jedis = connect();
        for (int i = 0; i < 30; i++) {
            jedis.rpush("big", i + "x".repeat(100_000));
        }

        assertThatThrownBy(() -> jedis.eval("return #redis.call('LPOP', 'big', 30)"))
                .hasMessageContaining("--redis-script-memory");

        assertThat(jedis.llen("big")).isEqualTo(30);
    }

    @Test
    void scriptCannotMakeAValueAboveTheMessageSize() {
        broker.set("max-message-size", 1000);

        assertThatThrownBy(() -> connect().eval("redis.call('RPUSH', 'l', ('x'):rep(1001))"))
                .hasMessageContaining("--max-message-size");
    }

    @Test
    void scriptThatWritesWithoutEndMeetsABound() {
        broker.set("redis-script-timeout", "1m");

        assertThatThrownBy(
                        () -> connect().eval("local s = ('x'):rep(2^20) while true do redis.call('RPUSH', 'l', s) end"))
                .hasMessageContaining("may write at most");

        assertThat(restart().llen("l")).isBetween(60L, 70L);
    }
}
