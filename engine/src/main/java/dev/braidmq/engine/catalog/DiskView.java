package dev.braidmq.engine.catalog;

import java.util.Map;

/**
 * The data folder and the disk under it.
 *
 * @param neededBytes the free space below which publishers are blocked
 * @param reserveBytes the free space that is kept for consuming and deleting
 * @param parts what the used bytes are
 * @param loggedBytes all that was ever written to the log
 * @param syncsWithin for some durations in nanoseconds, ascending, how many syncs took no longer
 */
public record DiskView(
        long usedBytes,
        long freeBytes,
        long neededBytes,
        boolean low,
        long reserveBytes,
        boolean inReserve,
        boolean heldByBackup,
        Map<String, Long> parts,
        long loggedBytes,
        long syncCount,
        long syncNanos,
        Map<Long, Long> syncsWithin) {}
