package dev.braidmq.redis.server;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Errors;
import dev.braidmq.redis.stats.SlowLog;
import java.util.Map;

/** The slow log's part of CONFIG. Each vhost has its own values, which last until the broker stops. */
final class SlowLogSettings {
    private static final String THRESHOLD = "slowlog-log-slower-than";
    private static final String MAX_LENGTH = "slowlog-max-len";

    private SlowLogSettings() {}

    static boolean has(String name) {
        return name.equals(THRESHOLD) || name.equals(MAX_LENGTH);
    }

    static void addTo(Map<String, String> parameters, Call call) {
        SlowLog log = ObservingCommands.slowLog(call);
        parameters.put(THRESHOLD, String.valueOf(log.thresholdMicros));
        parameters.put(MAX_LENGTH, String.valueOf(log.maxLength()));
    }

    /** Checks those that a CONFIG SET names, and returns what sets them. */
    static Runnable prepare(Call call) {
        SlowLog log = ObservingCommands.slowLog(call);
        long thresholdMicros = valueOf(call, THRESHOLD, -1, log.thresholdMicros);
        long maxLength = valueOf(call, MAX_LENGTH, 0, log.maxLength());
        return () -> {
            log.thresholdMicros = thresholdMicros;
            log.setMaxLength(maxLength);
        };
    }

    private static long valueOf(Call call, String name, long min, long current) {
        long value = current;
        for (int i = 2; i < call.count(); i += 2) {
            if (call.is(i, name)) {
                Errors.requireOnAll(call.client, Right.CONFIGURE);
                value = call.atLeast(
                        i + 1,
                        min,
                        "CONFIG SET failed (possibly related to argument '" + name
                                + "') - argument must be an integer of at least " + min);
            }
        }
        return value;
    }
}
