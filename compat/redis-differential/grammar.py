"""Draws requests from templates.

In a template, a word in lower case is drawn from POOLS, `A|B` is a choice, `[...]` is there half of the time, and
`{...}` comes one to three times. Expiry times are far off or long past, so that no outcome depends on timing.
"""

import random
import re

from resp import Request

POOLS = {
    "list": "l1 l2 l3",
    "hash": "h1 h2",
    "set": "s1 s2 s3",
    "zset": "z1 z2 z3",
    "lexset": "y1",
    "string": "t1 t2 t3",
    "counter": "c1 c2",
    "stream": "x1 x2",
    "key": "l1 l2 l3 h1 h2 s1 s2 s3 z1 z2 z3 t1 t2 t3 x1 x2 none",
    "word": "a b c d e ab abc B 7 10 -3 \xff\x00",
    "index": "0 0 1 2 3 5 9 40 -1 -1 -2 -3 -7 -40",
    "count": "0 1 1 2 3 5 50",
    "integer": "0 1 2 -1 -5 100 9223372036854775807 -9223372036854775807",
    "fraction": "0 1 0.5 -0.25 2e1 -3 1.125",
    "score": "0 1 1 2 3 -1 1.5 0.1 -2.25 1e20 1e-7 7365320765091840 inf -inf",
    "weight": "0 1 2 -1 0.5 inf",
    "bound": "-inf +inf -inf +inf 0 1 (1 2 (2 (0.1 3 1e21",
    "lexbound": "- + - + [a (a [ab (b [c (e [",
    "side": "LEFT RIGHT",
    "seconds": "100000 200000 300000 0 -1",
    "millis": "400000000 500000000 -1",
    "date": "4000000000 5000000000 1",
    "datemillis": "4000000000000 4500000000999 1",
    "condition": "NX XX GT LT",
    "pattern": "* a* ?b* [a-c] [^a]* *[12] l? \\a **1 h[",
    "timeout": "0 1 0.5",
    "bit": "0 1 1",
    "offset": "0 1 7 8 13 100 4099 9000 39999 40007",
    "place": "0 0 3 8 61 #0 #1 #5 8190 #700",
    "width": "u1 u4 u8 u16 u63 i1 i5 i8 i32 i64",
    "amount": "0 1 -1 7 -9 127 128 -129 255 70000 4611686018427387904 -4611686018427387904",
    "unit": "BIT BYTE",
    "group": "g1 g2",
    "consumer": "ann bob",
    "newid": "1-* 2-* 3-* 5-* 8-* 9-* 9-* 9-* 4-1 6 0-0",
    "id": "0 1 1-0 1-1 2-0 3-0 4-1 5-0 6-0 8-0 9-0 9-1 9-2 9-3 9-5",
    "idbound": "- + - + 0 2 5 9 9-2 (1-0 (9-1 (0-0",
}

FAMILIES = {
    "lists": """
        LPUSH|RPUSH list {word}; LPUSH|RPUSH list {word} {word} {big}; LPUSHX|RPUSHX list {word}
        LPOP|RPOP list [count]; LLEN list; LRANGE list index index; LINDEX list index; LSET list index word|big
        LINSERT list BEFORE|AFTER word|big word|big; LREM list index word|big; LTRIM list index index
        LPOS list word|big [RANK index] [COUNT count] [MAXLEN count]; RPOPLPUSH list list; LMOVE list list side side
        LMPOP 2 list list side [COUNT count]; SORT list [LIMIT index index] [ASC|DESC] [ALPHA] [STORE list]
    """,
    "hashes": """
        HSET|HMSET hash {word word|big}; HSETNX hash word word; HGET|HEXISTS|HSTRLEN hash word; HMGET hash {word}
        HDEL hash {word}; HLEN|HKEYS|HVALS|HGETALL hash; HINCRBY hash word|N integer; HINCRBYFLOAT hash F fraction
        HSCAN hash 0 [MATCH pattern] COUNT 1000; HRANDFIELD hash 0|100 [WITHVALUES]
    """,
    "sets": """
        SADD set {word} {word}; SREM set {word}; SISMEMBER set word; SMISMEMBER set {word}; SCARD|SMEMBERS set
        SMOVE set set word; SINTER|SUNION|SDIFF {set}; SINTERSTORE|SUNIONSTORE|SDIFFSTORE set {set}
        SINTERCARD 2 set set [LIMIT count]; SSCAN set 0 [MATCH pattern] COUNT 1000; SPOP|SRANDMEMBER set 0|100
    """,
    "sorted sets": """
        ZADD zset {score word} {score word}; ZADD zset [condition] [condition] [CH] [INCR] {score word}
        ZINCRBY zset score word; ZREM zset {word}; ZCARD zset; ZSCORE|ZRANK|ZREVRANK zset word; ZMSCORE zset {word}
        ZCOUNT|ZREMRANGEBYSCORE zset bound bound; ZREMRANGEBYRANK zset index index; ZPOPMIN|ZPOPMAX zset [count]
        ZRANGE|ZREVRANGE zset index index [REV] [WITHSCORES]; ZMPOP 2 zset zset MIN|MAX [COUNT count]
        ZRANGEBYSCORE|ZREVRANGEBYSCORE zset bound bound [WITHSCORES] [LIMIT index index]
        ZRANGE zset bound bound BYSCORE [REV] [LIMIT index index] [WITHSCORES]
        ZRANGESTORE zset zset index index [REV]; ZRANGESTORE zset zset bound bound BYSCORE [REV] [LIMIT index index]
        ZUNION|ZINTER 2 zset zset|set [WEIGHTS weight weight] [AGGREGATE SUM|MIN|MAX] [WITHSCORES]
        ZUNIONSTORE|ZINTERSTORE zset 2 zset zset|set [WEIGHTS 2 0.5] [AGGREGATE SUM|MIN|MAX]
        ZDIFF 2 zset|set zset [WITHSCORES]; ZDIFFSTORE zset 2 zset zset; ZINTERCARD 2 zset zset [LIMIT count]
        ZSCAN zset 0 [MATCH pattern] COUNT 1000; ZRANDMEMBER zset 0|100 [WITHSCORES]
        ZADD lexset {0 word} {0 word}; ZLEXCOUNT|ZREMRANGEBYLEX lexset lexbound lexbound
        ZRANGEBYLEX|ZREVRANGEBYLEX lexset lexbound lexbound [LIMIT index index]
        ZRANGE lexset lexbound lexbound BYLEX [REV] [LIMIT index index]
    """,
    "strings": """
        SET string word|big [NX|XX] [GET] [KEEPTTL]; SET string word [NX|XX] EX seconds; SET string word PX millis
        SET string word EXAT 4000000000 [GET]; SET string word PXAT 4500000000999; SETNX|GETSET|APPEND string word|big
        SETEX string seconds word; PSETEX string millis word; GET|GETDEL|STRLEN string; MGET {key}
        MSET|MSETNX {string word}; GETEX string [PERSIST]; GETEX string EX seconds; GETEX string PXAT datemillis
        INCR|DECR string; INCRBY|DECRBY string integer; INCRBYFLOAT counter fraction; GETRANGE string index index
        SETRANGE string index word
    """,
    "bitmaps": """
        SETBIT string offset bit; GETBIT string offset; BITCOUNT string; BITCOUNT string index index|offset [unit]
        BITPOS string bit [index]; BITPOS string bit index|offset index|offset [unit]; BITOP NOT string string
        BITOP AND|OR|XOR string {string}; BITFIELD|BITFIELD_RO string {GET width place}; GET|DEL string
        BITFIELD string INCRBY u4 0 1 {OVERFLOW WRAP|SAT|FAIL SET|INCRBY width place amount} [GET width place]
        BITFIELD string {SET|INCRBY width place amount}; SET|APPEND string word|big; SETRANGE string offset word|big
        GETRANGE string offset offset
    """,
    "keys": """
        DEL|UNLINK {key}; EXISTS|TOUCH {key}; TYPE key; RENAME|RENAMENX key key; KEYS pattern; DBSIZE
        EXPIRE key seconds [NX|XX]; PEXPIRE key millis; EXPIREAT key date [condition] [condition]
        PEXPIREAT key datemillis [condition]; PERSIST key; TTL|PTTL|EXPIRETIME|PEXPIRETIME key
        SCAN 0 [MATCH pattern] [TYPE LIST|HASH|STRING|ZSET|SET|STREAM] COUNT 1000; ECHO word; PING [word]
        COPY key key [DB 5] [REPLACE]; MOVE key 5; WAIT 0 timeout
    """,
    "streams": """
        XADD stream newid {word word|big}; XADD stream newid word word; XADD stream 9-* word word
        XADD stream [NOMKSTREAM] MAXLEN [=] 3|8 newid word word; XADD stream MINID id newid word word; XLEN stream
        XRANGE|XREVRANGE stream idbound idbound [COUNT count]; XDEL stream {id}; XTRIM stream MAXLEN count
        XTRIM stream MINID id; XREAD [COUNT count] STREAMS x1 x2 id|$ id; XINFO GROUPS|STREAM stream
        XGROUP CREATE stream group id|$ [MKSTREAM]; XGROUP CREATE stream group 0 MKSTREAM; XGROUP DESTROY stream group
        XGROUP SETID stream group id|$ [ENTRIESREAD 0]; XGROUP CREATECONSUMER|DELCONSUMER stream group consumer
        XREADGROUP GROUP group consumer [COUNT count] [NOACK] STREAMS stream >; XINFO CONSUMERS stream group
        XREADGROUP GROUP group consumer [COUNT count] STREAMS x1 x2 id|> >; XACK stream group {id}
        XPENDING stream group; XPENDING stream group [IDLE 0|9000000] idbound idbound count [consumer]
        XCLAIM stream group consumer 0|9000000 {id} [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID id]
        XAUTOCLAIM stream group consumer 0|9000000 idbound [COUNT count] [JUSTID]; XINFO STREAM stream FULL [COUNT 2]
    """,
}

# These wait when they are sent alone, and give up at once inside a transaction.
BLOCKING = """
    BLPOP|BRPOP {list} timeout; BRPOPLPUSH list list timeout; BLMOVE list list side side timeout
    BLMPOP timeout 2 list list side [COUNT 1|2|5]; BZPOPMIN|BZPOPMAX {zset} timeout
    BZMPOP timeout 2 zset zset MIN|MAX [COUNT 1|2|5]; XREAD BLOCK 0 STREAMS x1 x2 $ $
    XREADGROUP GROUP group consumer [COUNT 1] BLOCK 0 STREAMS stream >
"""

# What wakes them.
FEEDING = """
    LPUSH|RPUSH list {word}; LPUSH list word; ZADD zset {score word}; XADD stream 9-* word word; DEL list|zset|stream
    XGROUP CREATE stream group $ MKSTREAM; XGROUP DESTROY stream group; RENAME list list; LMOVE list list side side
    SET list word; ZUNIONSTORE zset 2 zset zset; LRANGE list 0 -1
"""

SILENCING = """
    CLIENT REPLY ON|ON|OFF|SKIP|SKIP|junk; INCR counter; INCR counter; LPOP counter; junk; GET; WAIT 0 0
    SSUBSCRIBE|SUNSUBSCRIBE|SUBSCRIBE|UNSUBSCRIBE {group}; SPUBLISH|PUBLISH group word; PUBSUB SHARDNUMSUB {group}
    PUBSUB SHARDCHANNELS g1
"""

# With an argument changed, these could depend on chance, on the time, or on an order that Redis leaves open.
FRAGILE = re.compile(rb"RAND|SPOP|SCAN|EXPIRE|SETEX|GETEX|^SET$|FLOAT|CLAIM|XPENDING|LEX|^ZRANGE$|SORT|RENAME")
JUNK = [b"", b"junk", b"1.5", b"-1", b"0", b"nan", b" 1", b"+1", b"01", b"99999999999999999999", b"(", b"COUNT"]


def templates(text: str) -> list[list[str]]:
    return [re.findall(r"[\[\]{}]|[^\s\[\]{}]+", each) for each in re.split(r"[;\n]", text) if each.strip()]


class Drawer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pools = {name: [word.encode("latin-1") for word in words.split()] for name, words in POOLS.items()}
        self.pools["word"].append(b"")
        # Braid keeps large values apart from small ones.
        self.pools["big"] = [b"x" * 70, b"y" * 300, b"z" * 5000]

    def draw(self, choices: list[list[str]]) -> Request:
        return self.expand(self.random.choice(choices))

    def spoil(self, request: Request) -> Request:
        """Sometimes drops or replaces an argument, or names a key of another type."""
        if len(request) == 1 or self.random.random() > 0.12 or b"y1" in request:
            return request
        fragile = FRAGILE.search(request[0])
        spoiled = list(request)
        at = self.random.randrange(1, len(request))
        how = self.random.randrange(3)
        if how == 0 and not fragile:
            del spoiled[at]
        elif how == 1 and not fragile:
            spoiled[at] = self.random.choice(JUNK)
        elif request[at] in self.pools["key"] and request[0] != b"SORT":
            spoiled[at] = self.random.choice(self.pools["key"])
        # Braid answers once for a stream that is named twice.
        repeats = request[0].startswith(b"XREAD") and any(spoiled.count(name) > 1 for name in self.pools["stream"])
        return request if repeats else spoiled

    def expand(self, tokens: list[str]) -> Request:
        request: Request = []
        at = 0
        while at < len(tokens):
            if tokens[at] in "[{":
                optional = tokens[at] == "["
                end = tokens.index("]" if optional else "}", at)
                for _ in range(self.random.randint(0, 1) if optional else self.random.randint(1, 3)):
                    request += self.expand(tokens[at + 1:end])
                at = end
            else:
                word = self.random.choice(tokens[at].split("|"))
                request.append(self.random.choice(self.pools[word]) if word in self.pools else word.encode())
            at += 1
        return request
