package dev.braidmq.admin.routing;

import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.GroupView;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.stats.Flow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What some vhosts hold, added up in slices. Topics count apart, since what they retain is nobody's backlog. */
public final class Totals {
    private static final int MAX_LARGEST = 5;
    private static final int MAX_ABANDONED = 20;

    /** A queue, channel or group that has messages to finish. The address is written as the CLI takes it. */
    public record Waiting(String vhost, String address, Backlog backlog, Flow flow) {}

    /** The sums over queues, or over channels and groups. */
    public static final class Sum {
        public long count;
        public long ready;
        public long unacknowledged;
        public long deferred;
        public long consumers;

        void add(Backlog backlog) {
            count++;
            ready += backlog.ready();
            unacknowledged += backlog.unacknowledged();
            deferred += backlog.deferred();
            consumers += backlog.consumers();
        }
    }

    public final Sum queues = new Sum();
    public final Sum streams = new Sum();
    public final Sum groups = new Sum();

    /** The largest backlogs, largest first. */
    public final List<Waiting> largest = new ArrayList<>();

    /** Of the channels and groups that hold messages and have long been away, those that hold most. */
    public final List<GroupView> abandoned = new ArrayList<>();

    public long abandonedCount;

    private Totals() {}

    public static CompletableFuture<Totals> of(AdminContext context, List<String> vhosts) {
        Totals totals = new Totals();
        Catalog catalog = context.catalog();
        return RosterScan.each(context, catalog.queues(vhosts), (index, queue) -> totals.add(queue))
                .thenCompose(done -> RosterScan.each(
                        context, catalog.streams(vhosts), (index, stream) -> totals.streams.add(stream.backlog())))
                .thenCompose(
                        done -> RosterScan.each(context, catalog.groups(vhosts), (index, group) -> totals.add(group)))
                .thenApply(done -> totals);
    }

    private void add(QueueView queue) {
        queues.add(queue.backlog());
        if (isLarge(queue.backlog())) {
            rank(new Waiting(queue.vhost(), "queue:" + queue.name(), queue.backlog(), queue.flow()));
        }
    }

    private void add(GroupView group) {
        groups.add(group.backlog());
        if (group.isAbandoned()) {
            abandonedCount++;
            abandoned.add(group);
            abandoned.sort(Comparator.comparingLong(one -> -one.backlog().unfinished()));
            abandoned
                    .subList(Math.min(MAX_ABANDONED, abandoned.size()), abandoned.size())
                    .clear();
        }
        if (isLarge(group.backlog())) {
            String address = group.kind().label() + ":" + group.topic() + "/" + group.name();
            rank(new Waiting(group.vhost(), address, group.backlog(), group.flow()));
        }
    }

    private boolean isLarge(Backlog backlog) {
        return backlog.unfinished()
                > (largest.size() < MAX_LARGEST
                        ? 0
                        : largest.get(MAX_LARGEST - 1).backlog.unfinished());
    }

    private void rank(Waiting waiting) {
        largest.add(waiting);
        largest.sort(Comparator.comparingLong(one -> -one.backlog.unfinished()));
        largest.subList(Math.min(MAX_LARGEST, largest.size()), largest.size()).clear();
    }
}
