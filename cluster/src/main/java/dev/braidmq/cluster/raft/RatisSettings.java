package dev.braidmq.cluster.raft;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Ratis's settings. Its defaults are for heaps of gigabytes; with these it takes about 40 MiB, which the engine's plan of the heap leaves it. */
final class RatisSettings {
    /** The most that one request to a follower carries. */
    static final int APPEND_BYTES = 2 << 20;

    static final Duration HEARTBEAT = Duration.ofMillis(150);
    static final Duration APPEND_TIMEOUT = Duration.ofSeconds(3);

    /** Shorter than an election, which would otherwise wait for a member that has just vanished. */
    static final Duration PRE_VOTE_TIMEOUT = Duration.ofMillis(700);

    /** A vote is synced before it is answered, so it gets all the time that the election has. */
    static final Duration VOTE_TIMEOUT = APPEND_TIMEOUT;

    /** How long a leader's own log may sync nothing of what waits before it lets another lead. */
    static final Duration STALL_TIMEOUT = Duration.ofSeconds(10);

    private RatisSettings() {}

    static RaftProperties properties(Path folder) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new Transport.Type());
        RaftServerConfigKeys.setStorageDir(properties, List.of(folder.toFile()));

        Rpc.setTimeoutMin(properties, millis(750));
        Rpc.setTimeoutMax(properties, millis(1500));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(2000));
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));
        RaftServerConfigKeys.setStagingTimeout(properties, millis(10_000));
        RaftServerConfigKeys.setStagingCatchupGap(properties, 100);
        // Nothing is ever proposed twice.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(1000));

        Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(8 << 20));
        Log.setSegmentCacheNumMax(properties, 1);
        Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(16 << 20));
        Log.setQueueByteLimit(properties, SizeInBytes.valueOf(16 << 20));
        Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(APPEND_BYTES));
        Log.setWriteBufferSize(properties, SizeInBytes.valueOf(APPEND_BYTES + 8));
        // Zeros that reach the disk before the entries do would double what is written.
        Log.setPreallocatedSize(properties, SizeInBytes.valueOf(128 << 10));
        Log.setLogMetadataEnabled(properties, false);
        Log.setPurgeGap(properties, 1);
        // Ratis takes a write that a crash tore for corruption, and would not start after one.
        Log.setCorruptionPolicy(properties, Log.CorruptionPolicy.WARN_AND_RETURN);
        return properties;
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }
}
