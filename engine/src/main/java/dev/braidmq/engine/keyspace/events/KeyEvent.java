package dev.braidmq.engine.keyspace.events;

import dev.braidmq.engine.keyspace.data.Side;
import java.util.Locale;

/** What can happen to a key, by Redis's name for it and with the letter of its class. */
public enum KeyEvent {
    DEL('g'),
    EXPIRE('g'),
    PERSIST('g'),
    RENAME_FROM('g'),
    RENAME_TO('g'),
    MOVE_FROM('g'),
    MOVE_TO('g'),
    COPY_TO('g'),

    SET('$'),
    SETRANGE('$'),
    APPEND('$'),
    INCRBY('$'),
    INCRBYFLOAT('$'),
    SETBIT('$'),

    LPUSH('l'),
    RPUSH('l'),
    LPOP('l'),
    RPOP('l'),
    LINSERT('l'),
    LSET('l'),
    LREM('l'),
    LTRIM('l'),
    SORTSTORE('l'),

    HSET('h'),
    HINCRBY('h'),
    HINCRBYFLOAT('h'),
    HDEL('h'),

    SADD('s'),
    SREM('s'),
    SPOP('s'),
    SUNIONSTORE('s'),
    SINTERSTORE('s'),
    SDIFFSTORE('s'),

    ZADD('z'),
    ZINCR('z'),
    ZREM('z'),
    ZREMRANGEBYRANK('z'),
    ZREMRANGEBYSCORE('z'),
    ZREMRANGEBYLEX('z'),
    ZPOPMIN('z'),
    ZPOPMAX('z'),
    ZRANGESTORE('z'),
    ZUNIONSTORE('z'),
    ZINTERSTORE('z'),
    ZDIFFSTORE('z'),

    XADD('t'),
    XTRIM('t'),
    XDEL('t'),
    XSETID('t'),
    XGROUP_CREATE('t'),
    XGROUP_SETID('t'),
    XGROUP_DESTROY('t'),
    XGROUP_CREATECONSUMER('t'),
    XGROUP_DELCONSUMER('t'),

    EXPIRED('x'),

    NEW('n'),

    KEYMISS('m');

    final int classBit;
    private final String label;

    KeyEvent(char eventClass) {
        this.classBit = EventClasses.bitOf(eventClass);
        this.label = name().toLowerCase(Locale.ROOT).replace("xgroup_", "xgroup-");
    }

    public static KeyEvent pushAt(Side side) {
        return side == Side.LEFT ? LPUSH : RPUSH;
    }

    public static KeyEvent popAt(Side side) {
        return side == Side.LEFT ? LPOP : RPOP;
    }

    public String label() {
        return label;
    }
}
