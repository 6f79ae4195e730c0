package dev.braidmq.redis.connection;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.redis.lua.ScriptLimits;
import java.time.Duration;

/**
 * How Redis clients are served.
 *
 * @param maxArgumentBytes the size of the largest value, which is cut to what keys can hold
 * @param handshakeTimeout how long a client that must log in has to do so
 * @param maxLoginBytes how much such a client may send before it has
 * @param maxClients how many connections all protocols together may have
 */
public record RedisOptions(
        int maxArgumentBytes, Duration handshakeTimeout, int maxLoginBytes, int maxClients, ScriptLimits scriptLimits) {
    /** The Redis whose behaviour this is. Clients choose features by it. */
    public static final String VERSION = "7.0.15";

    public RedisOptions {
        maxArgumentBytes = Math.min(maxArgumentBytes, Keys.MAX_VALUE_BYTES);
    }

    /** Returns the size of the largest request, of a MULTI's queue, and of the largest reply. */
    public int maxExchangeBytes() {
        return maxArgumentBytes + (16 << 20);
    }
}
