package dev.braidmq.rocketmq.connection;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.function.LongSupplier;

/** Counts messages. It says how many a second there were in the last whole period, and how many by each midnight. */
public final class Rate {
    /** Counts since the start, with days as the machine's time zone has them. */
    public record Totals(long beforeYesterday, long beforeToday, long now) {}

    private static final long PERIOD_MILLIS = 10_000;

    private final LongSupplier wallMillis;
    private long period;
    private long current;
    private long previous;
    private long total;
    private long beforeToday;
    private long beforeYesterday;
    private LocalDate today = LocalDate.EPOCH;
    private long tomorrowMillis;

    Rate(LongSupplier wallMillis) {
        this.wallMillis = wallMillis;
    }

    public void add(int count, long uptimeMillis) {
        moveToToday();
        total += count;
        long now = uptimeMillis / PERIOD_MILLIS;
        if (now != period) {
            previous = now == period + 1 ? current : 0;
            current = 0;
            period = now;
        }
        current += count;
    }

    public double perSecond(long uptimeMillis) {
        add(0, uptimeMillis);
        return previous * 1000.0 / PERIOD_MILLIS;
    }

    public Totals totals() {
        moveToToday();
        return new Totals(beforeYesterday, beforeToday, total);
    }

    private void moveToToday() {
        long nowMillis = wallMillis.getAsLong();
        if (nowMillis >= tomorrowMillis) {
            ZoneId zone = ZoneId.systemDefault();
            LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(nowMillis), zone);
            beforeYesterday = day.equals(today.plusDays(1)) ? beforeToday : total;
            beforeToday = total;
            today = day;
            tomorrowMillis = day.plusDays(1).atStartOfDay(zone).toInstant().toEpochMilli();
        }
    }
}
