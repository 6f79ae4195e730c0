package dev.braidmq.admin.routing;

import dev.braidmq.engine.catalog.Catalog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What waits in the Redis lists and streams of some vhosts, added up in slices. No other key is looked at. */
public final class RedisBacklog {
    private static final int MAX_LARGEST = 5;

    /** A list, or a stream with consumer groups. */
    public record Key(String vhost, int database, String type, String name, long ready, long unacknowledged) {
        long unfinished() {
            return ready + unacknowledged;
        }
    }

    /** The items of lists, and the entries of streams that groups have yet to be given or to acknowledge. */
    public static final class Sum {
        public long inLists;
        public long inStreams;
        public long unacknowledged;
    }

    public final Sum total = new Sum();

    /** Largest first. */
    public final List<Key> largest = new ArrayList<>();

    public long listCount;

    private final Map<String, Sum> byVhost = new HashMap<>();

    private RedisBacklog() {}

    public static CompletableFuture<RedisBacklog> of(AdminContext context, List<String> vhosts) {
        RedisBacklog backlog = new RedisBacklog();
        Catalog catalog = context.catalog();
        return RosterScan.each(context, catalog.lists(vhosts), (index, list) -> {
                    backlog.listCount++;
                    backlog.total.inLists += list.length();
                    backlog.in(list.vhost()).inLists += list.length();
                    backlog.rank(new Key(list.vhost(), list.database(), "list", list.name(), list.length(), 0));
                })
                .thenCompose(done -> RosterScan.each(context, catalog.redisStreams(vhosts), (index, stream) -> {
                    for (Sum sum : List.of(backlog.total, backlog.in(stream.vhost()))) {
                        sum.inStreams += stream.ready();
                        sum.unacknowledged += stream.pending();
                    }
                    backlog.rank(new Key(
                            stream.vhost(),
                            stream.database(),
                            "stream",
                            stream.name(),
                            stream.ready(),
                            stream.pending()));
                }))
                .thenApply(done -> backlog);
    }

    public Sum in(String vhost) {
        return byVhost.computeIfAbsent(vhost, absent -> new Sum());
    }

    private void rank(Key key) {
        if (key.unfinished()
                > (largest.size() < MAX_LARGEST
                        ? 0
                        : largest.get(MAX_LARGEST - 1).unfinished())) {
            largest.add(key);
            largest.sort(Comparator.comparingLong(one -> -one.unfinished()));
            largest.subList(Math.min(MAX_LARGEST, largest.size()), largest.size())
                    .clear();
        }
    }
}
