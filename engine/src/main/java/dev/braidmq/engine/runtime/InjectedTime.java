package dev.braidmq.engine.runtime;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A clock that its owner moves. A move forwards counts as time that has passed, and a move back as none. */
final class InjectedTime implements TimeSource {
    private final InstantSource wallClock;

    private Instant last;
    private long uptimeNanos;

    InjectedTime(InstantSource wallClock) {
        this.wallClock = wallClock;
        this.last = wallClock.instant();
    }

    @Override
    public Instant instant() {
        return wallClock.instant();
    }

    @Override
    public synchronized long uptimeNanos() {
        Instant now = wallClock.instant();
        if (now.isAfter(last)) {
            uptimeNanos += Duration.between(last, now).toNanos();
        }
        last = now;
        return uptimeNanos;
    }
}
