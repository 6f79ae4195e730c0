package dev.braidmq.store;

import dev.braidmq.store.log.SyncTimes;
import dev.braidmq.store.space.FolderSizes;

/**
 * What a store takes of its disk.
 *
 * @param neededBytes the free space below which publishers are blocked
 * @param reserveBytes the free space that is kept for consuming and deleting
 * @param isHeldByBackup whether reclamation stands still for a backup
 */
public record Usage(
        FolderSizes sizes,
        long freeBytes,
        long neededBytes,
        long reserveBytes,
        boolean isHeldByBackup,
        SyncTimes.Summary syncs) {}
