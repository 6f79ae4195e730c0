package dev.braidmq.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import java.util.ArrayList;
import java.util.List;

/** Makes Redis requests that are mostly sensible, from templates. A word that starts with a colon is drawn. */
final class RedisRequests {
    /** None waits for long, since nobody would wake it. */
    private static final String[] TEMPLATES = """
            RPUSH l :v :v :v :v :v, LPUSH :k :v, LPUSHX :k :v, LPOP :k :n, RPOP :k, LRANGE l :n :n, LINDEX l :n,
            LSET l :n :v, LINSERT l BEFORE :v :v, LREM l :n :v, LTRIM l :n :n, LPOS l :v RANK :n COUNT :n MAXLEN :n,
            LMOVE l :k LEFT RIGHT, RPOPLPUSH :k l, LMPOP 2 :k l LEFT COUNT :n, BLPOP :k l 0.001, BRPOPLPUSH l :k 0.001,
            SET :k :v, SET k :n PX :n GET, SETEX k :n :v, GET :k, GETEX k EXAT :n, GETDEL k, MSET :k :v :k :v, MGET :k :k,
            APPEND k :v, SETRANGE k :n :v, GETRANGE k :n :n, INCRBY k :n, DECRBY k :n, INCRBYFLOAT k :n,
            HSET h :v :v :v :n, HDEL h :v, HGETALL :k, HINCRBY h :v :n, HINCRBYFLOAT h :v :n, HRANDFIELD h :n WITHVALUES,
            HSCAN h :n MATCH :v COUNT :n, SADD s :v :v, SREM s :v, SPOP s :n, SRANDMEMBER s :n, SMOVE s :k :v,
            SINTERSTORE :k s :k, SDIFF s :k, SINTERCARD :n s s, ZADD z :n :v :n :v, ZADD z GT CH INCR :n :v, ZREM z :v,
            ZRANGE z :n :n REV WITHSCORES, ZRANGEBYSCORE z :n :n LIMIT :n :n, ZRANGEBYLEX z - + LIMIT :n :n, ZRANK z :v,
            ZRANGESTORE :k z :n :n, ZREMRANGEBYRANK z :n :n, ZREMRANGEBYSCORE z :n :n, ZPOPMAX z :n, ZRANDMEMBER z :n,
            ZUNIONSTORE :k 2 z :k WEIGHTS :n :n, ZINTER 2 z :k AGGREGATE MAX, ZMPOP 1 z MIN COUNT :n, BZPOPMIN z 0.001,
            XADD x * :v :v, XADD x MAXLEN ~ :n :i :v :v, XRANGE x :i :i COUNT :n, XREVRANGE x + :i, XDEL x :i,
            XTRIM x MINID :i, XSETID x :i ENTRIESADDED :n, XREAD COUNT :n STREAMS x :i, XGROUP CREATE x g :i MKSTREAM,
            XGROUP SETID x g :i ENTRIESREAD :n, XGROUP DELCONSUMER x g c, XGROUP DESTROY x g, XACK x g :i,
            XREADGROUP GROUP g c COUNT :n STREAMS x >, XREADGROUP GROUP g c STREAMS x :i, XPENDING x g IDLE :n - + :n,
            XCLAIM x g d :n :i IDLE :n RETRYCOUNT :n FORCE, XAUTOCLAIM x g d :n :i COUNT :n, XINFO STREAM x FULL COUNT :n,
            XINFO GROUPS x, XINFO CONSUMERS x g, DEL :k, EXPIRE :k :n, PEXPIREAT :k :n GT, PERSIST :k, TTL :k, TYPE :k,
            RENAME :k :k, COPY :k :k DB :n REPLACE, MOVE :k :n, KEYS :v, SCAN :n COUNT :n, RANDOMKEY, SELECT :n, FLUSHALL,
            MULTI, EXEC, DISCARD, WATCH :k, SUBSCRIBE :v, PSUBSCRIBE :v, UNSUBSCRIBE, PUBLISH :v :v, HELLO :n, HELLO 3,
            AUTH guest guest, CLIENT SETNAME :v, CLIENT LIST, CLIENT KILL ID :n, CONFIG GET :v, COMMAND GETKEYS :v :n :k,
            SETBIT k :n 1, GETBIT :k :n, BITCOUNT k :n :n BIT, BITPOS k 0 :n :n, BITOP XOR :k k :k, SSUBSCRIBE :v, SPUBLISH :v :v,
            BITFIELD k OVERFLOW SAT INCRBY i64 :n :n SET u7 :n :n, CONFIG SET notify-keyspace-events KEAnm,
            INFO, SCRIPT LOAD :v, EVAL :v 0, EVAL :s 1 :k :v :v, EVAL :s :n :k :n""".split(",\\s+", -1);

    private static final String[] KEYS = {"l", "k", "h", "s", "z", "x", ""};
    private static final String[] IDS = {
        "0", "1-1", "2-*", "(1", "-", "+", "$", "1800000000000-1", "18446744073709551615-18446744073709551615"
    };
    private static final String[] NUMBERS =
            "0 1 2 3 7 -1 -2 1000 0.5 (1 inf -inf 1e308 2147483648 9223372036854775807 -9223372036854775808"
                    .split(" ", -1);
    private static final String[] SCRIPTS = {
        "return {cjson.decode(ARGV[1]), cjson.encode(cjson.decode(ARGV[1]))}",
        "return {cmsgpack.pack(0, cmsgpack.unpack(ARGV[1])), cmsgpack.unpack(ARGV[1])}",
        "return {ARGV[1]:gsub(ARGV[2], '%1'), ARGV[1]:find(ARGV[2])}",
        "return {redis.pcall('LPOP', KEYS[1], 2), redis.pcall('XINFO', 'STREAM', KEYS[1], 'FULL')}",
        "redis.setresp(3) return {redis.pcall('HGETALL', KEYS[1]), redis.pcall('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')}"
    };

    private RedisRequests() {}

    static List<String> next(FuzzedDataProvider data, int maxValueBytes) {
        List<String> words = new ArrayList<>();
        for (String word : data.pickValue(TEMPLATES).split(" ", -1)) {
            words.add(
                    switch (word) {
                        case ":k" -> data.pickValue(KEYS);
                        case ":i" -> data.pickValue(IDS);
                        case ":n" -> data.pickValue(NUMBERS);
                        case ":s" -> data.pickValue(SCRIPTS);
                        case ":v" -> value(data, maxValueBytes);
                        default -> word;
                    });
        }
        // Cut short, a command that waits could take a key for its timeout.
        return data.consumeInt(0, 7) == 7 && !words.get(0).startsWith("B")
                ? words.subList(0, data.consumeInt(1, words.size()))
                : words;
    }

    private static String value(FuzzedDataProvider data, int maxBytes) {
        return switch (data.consumeInt(0, 5)) {
            case 0, 1, 2 -> String.valueOf((char) data.consumeInt('a', 'c'));
            case 3 -> "v".repeat(data.consumeInt(0, maxBytes + 1));
            default -> new String(data.consumeBytes(data.consumeInt(0, 24)), ISO_8859_1);
        };
    }
}
