package dev.braidmq.engine.catalog;

import java.util.Map;

/**
 * The data folder and the disk under it.
 *
 * @param neededBytes the free space below which publishers are blocked
 * @param loggedBytes all that was ever written to the log
 * @param syncsWithin for some durations in nanoseconds, ascending, how many syncs took no longer
 */
public record DiskView(
        long usedBytes,
        long freeBytes,
        long neededBytes,
        boolean low,
        long loggedBytes,
        long syncCount,
        long syncNanos,
        Map<Long, Long> syncsWithin) {}
