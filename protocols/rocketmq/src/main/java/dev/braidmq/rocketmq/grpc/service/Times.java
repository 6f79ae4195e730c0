package dev.braidmq.rocketmq.grpc.service;

import com.google.protobuf.Duration;
import com.google.protobuf.Timestamp;

/** Protobuf's times and durations, in milliseconds. One that is absurdly large stays so, and does not overflow. */
final class Times {
    private static final long MAX_SECONDS = 1L << 40;

    private Times() {}

    static long millis(Duration duration) {
        return millis(duration.getSeconds(), duration.getNanos());
    }

    static long millis(Timestamp time) {
        return millis(time.getSeconds(), time.getNanos());
    }

    static Duration duration(long millis) {
        return Duration.newBuilder()
                .setSeconds(millis / 1000)
                .setNanos((int) (millis % 1000) * 1_000_000)
                .build();
    }

    static Timestamp timestamp(long millis) {
        return Timestamp.newBuilder()
                .setSeconds(Math.floorDiv(millis, 1000))
                .setNanos(Math.floorMod(millis, 1000) * 1_000_000)
                .build();
    }

    private static long millis(long seconds, int nanos) {
        return (Math.max(-MAX_SECONDS, Math.min(seconds, MAX_SECONDS)) * 1000) + (nanos / 1_000_000);
    }
}
