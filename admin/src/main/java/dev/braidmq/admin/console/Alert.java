package dev.braidmq.admin.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.catalog.UndeliverableView;
import dev.braidmq.engine.deadletter.WaitingDeadLetters;
import dev.braidmq.engine.stats.Flow;
import java.util.Comparator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Something that an operator should look at, and why. */
record Alert(Reason reason, ResourceStats stats, Trend trend) {
    static final Comparator<Alert> WORST_FIRST = Comparator.comparing(Alert::reason)
            .thenComparingLong(alert -> -alert.stats.backlog().unfinished())
            .thenComparing(alert -> alert.stats.resource().id());

    /** A backlog that is smaller or younger than this is a queue doing its job. */
    private static final int MIN_BACKLOG = 100;

    private static final long MIN_AGE_MILLIS = 5000;
    private static final long OLD_MILLIS = 60_000;
    private static final double MIN_GROWTH = 0.5;

    /** The worst first. */
    enum Reason {
        /** The engine says what is wrong: a link has stalled, or a group's members subscribe differently. */
        WARNING,
        /** Its consumers hold messages and finish none. */
        STUCK,
        GROWING,
        /** A channel or group has long been away, and its topic keeps messages for it. */
        ABANDONED,
        NO_CONSUMERS,
        /** Messages are in the undeliverable store, which keeps them only for a while. */
        UNDELIVERABLE,
        /** Its dead letters wait for a route or for room. */
        DEAD_LETTERS_WAIT,
        DEAD_LETTERS,
        PAUSED,
        /** Its backlog is old, and not growing. */
        BEHIND
    }

    /** Returns what is most wrong with a thing, or null if nothing is. */
    static @Nullable Alert about(ResourceStats stats, FlowGraph graph, History history) {
        if (stats.warning() == null && stats.backlog().unfinished() == 0) {
            return null;
        }
        Trend trend = Trend.of(stats, history.of(stats.resource()));
        Reason reason = reasonFor(stats, trend, graph);
        return reason == null ? null : new Alert(reason, stats, trend);
    }

    static Alert about(UndeliverableView kept) {
        Resource resource = Resource.of(kept.vhost(), "undeliverable", kept.name());
        Backlog backlog = new Backlog(kept.count(), 0, 0, kept.oldestAgeMillis(), 0);
        ResourceStats stats = new ResourceStats(resource, backlog, Flow.NONE, false, kept.explanation(), null, 0);
        return new Alert(Reason.UNDELIVERABLE, stats, new Trend(0, 0));
    }

    static Alert about(WaitingDeadLetters letters) {
        Resource resource = Resource.of(letters.vhost(), "queue", letters.queue());
        String title = letters.deleted() ? letters.queue() + " (deleted)" : null;
        ResourceStats stats = new ResourceStats(
                resource, new Backlog(letters.count(), 0, 0, 0, 0), Flow.NONE, false, letters.obstacle(), title, 0);
        return new Alert(Reason.DEAD_LETTERS_WAIT, stats, new Trend(0, 0));
    }

    String label() {
        return reason.name().toLowerCase(Locale.ROOT);
    }

    /** A backlog that shrinks drains at that pace. Any other drains at its consumers', if publishing stops. */
    ObjectNode toJson() {
        double pace = trend.growth() < -MIN_GROWTH ? -trend.growth() : trend.finishing();
        return stats.toJson()
                .put("reason", label())
                .put("growth_rate", Math.abs(trend.growth()) > MIN_GROWTH ? trend.growth() : 0)
                .put("finish_rate", trend.finishing())
                .put(
                        "drain_ms",
                        pace > 0 ? Long.valueOf(Math.round(stats.backlog().unfinished() * 1000.0 / pace)) : null);
    }

    private static @Nullable Reason reasonFor(ResourceStats stats, Trend trend, FlowGraph graph) {
        Resource resource = stats.resource();
        Backlog backlog = stats.backlog();
        boolean isGrowing = backlog.unfinished() >= MIN_BACKLOG && trend.growth() > MIN_GROWTH;
        if (stats.warning() != null) {
            return Reason.WARNING;
        } else if (backlog.consumers() == 0 && graph.holdsDeadLetters(resource)) {
            return Reason.DEAD_LETTERS;
        } else if (stats.abandonedMillis() > 0) {
            return Reason.ABANDONED;
        } else if (stats.paused()) {
            return Reason.PAUSED;
        } else if (!stats.isWork()) {
            return resource.is("list") && isGrowing ? Reason.GROWING : null;
        } else if (backlog.consumers() == 0) {
            return backlog.ready() == 0 || graph.needsNoConsumer(resource) ? null : Reason.NO_CONSUMERS;
        }
        boolean isOld = backlog.oldestAgeMillis() >= OLD_MILLIS;
        if (isOld && backlog.ready() > 0 && trend.finishing() == 0) {
            return Reason.STUCK;
        } else if (isGrowing && backlog.oldestAgeMillis() >= MIN_AGE_MILLIS) {
            return Reason.GROWING;
        }
        return isOld && backlog.ready() >= MIN_BACKLOG ? Reason.BEHIND : null;
    }
}
