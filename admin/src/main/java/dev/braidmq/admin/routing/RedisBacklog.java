package dev.braidmq.admin.routing;

import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.keyspace.BacklogView;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What waits in the Redis keys of some vhosts: the total, and the keys that hold most, which are found in slices. */
public final class RedisBacklog {
    private static final int MAX_LARGEST = 5;

    public final WaitingJobs total;

    /** Largest first. */
    public final List<BacklogView> largest = new ArrayList<>();

    private RedisBacklog(WaitingJobs total) {
        this.total = total;
    }

    public static CompletableFuture<RedisBacklog> of(AdminContext context, List<String> vhosts) {
        Catalog catalog = context.catalog();
        RedisBacklog backlog = new RedisBacklog(
                catalog.waitingJobs(vhosts).values().stream().reduce(WaitingJobs.NONE, (sum, one) -> sum.plus(one, 1)));
        return RosterScan.each(context, catalog.redisBacklogs(vhosts), (index, key) -> backlog.rank(key))
                .thenApply(done -> backlog);
    }

    private void rank(BacklogView key) {
        long least = largest.size() < MAX_LARGEST
                ? 0
                : largest.get(MAX_LARGEST - 1).jobs().unfinished();
        if (key.jobs().unfinished() > least) {
            largest.add(key);
            largest.sort(Comparator.comparingLong(one -> -one.jobs().unfinished()));
            largest.subList(Math.min(MAX_LARGEST, largest.size()), largest.size())
                    .clear();
        }
    }
}
