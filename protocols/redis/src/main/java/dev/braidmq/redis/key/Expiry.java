package dev.braidmq.redis.key;

import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.wire.RedisException;
import org.jspecify.annotations.Nullable;

/** The four ways of saying when a key expires, named as SET's options are. */
enum Expiry {
    EX(1000, false),
    PX(1, false),
    EXAT(1000, true),
    PXAT(1, true);

    private final int unitMillis;
    private final boolean absolute;

    Expiry(int unitMillis, boolean absolute) {
        this.unitMillis = unitMillis;
        this.absolute = absolute;
    }

    /** Returns the one that an argument names, or null. */
    static @Nullable Expiry named(Call call, int index) {
        return switch (call.word(index)) {
            case "ex" -> EX;
            case "px" -> PX;
            case "exat" -> EXAT;
            case "pxat" -> PXAT;
            default -> null;
        };
    }

    /** Reads an argument as the time that it stands for, which may have passed. */
    long read(Call call, int index) {
        long amount = call.integer(index);
        long baseMillis = absolute ? 0 : call.keys().nowMillis();
        if (amount > (Long.MAX_VALUE - baseMillis) / unitMillis || amount < Long.MIN_VALUE / unitMillis) {
            throw invalid(call);
        }
        return baseMillis + amount * unitMillis;
    }

    long readPositive(Call call, int index) {
        if (call.integer(index) <= 0) {
            throw invalid(call);
        }
        return read(call, index);
    }

    /** Returns a time in this form, to the nearest unit. */
    long express(long millis, long nowMillis) {
        long amount = Math.max(0, absolute ? millis : millis - nowMillis);
        return amount / unitMillis + (2 * (amount % unitMillis) >= unitMillis ? 1 : 0);
    }

    private static RedisException invalid(Call call) {
        return RedisException.error("invalid expire time in '" + call.command.name + "' command");
    }
}
