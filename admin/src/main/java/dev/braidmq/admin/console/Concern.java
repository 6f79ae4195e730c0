package dev.braidmq.admin.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.view.Backlog;
import dev.braidmq.engine.view.Flow;
import dev.braidmq.engine.view.UndeliverableView;
import dev.braidmq.engine.view.WaitingDeadLetters;
import java.util.Comparator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Something that an operator should look at, and why. */
record Concern(Reason reason, Reading reading, Trend trend) {
    static final Comparator<Concern> WORST_FIRST = Comparator.comparing(Concern::reason)
            .thenComparingLong(concern -> -concern.reading.backlog().unfinished())
            .thenComparing(concern -> concern.reading.subject().id());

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
    static @Nullable Concern about(Reading reading, Wiring wiring, History history) {
        if (reading.warning() == null && reading.backlog().unfinished() == 0) {
            return null;
        }
        Trend trend = Trend.of(reading, history.of(reading.subject()));
        Reason reason = reasonFor(reading, trend, wiring);
        return reason == null ? null : new Concern(reason, reading, trend);
    }

    static Concern about(UndeliverableView kept) {
        Subject subject = Subject.of(kept.vhost(), "undeliverable", kept.name());
        Backlog backlog = new Backlog(kept.count(), 0, 0, kept.oldestAgeMillis(), 0);
        Reading reading = new Reading(subject, backlog, Flow.NONE, false, kept.explanation(), null, 0);
        return new Concern(Reason.UNDELIVERABLE, reading, new Trend(0, 0));
    }

    static Concern about(WaitingDeadLetters letters) {
        Subject subject = Subject.of(letters.vhost(), "queue", letters.queue());
        String title = letters.deleted() ? letters.queue() + " (deleted)" : null;
        Reading reading = new Reading(
                subject, new Backlog(letters.count(), 0, 0, 0, 0), Flow.NONE, false, letters.obstacle(), title, 0);
        return new Concern(Reason.DEAD_LETTERS_WAIT, reading, new Trend(0, 0));
    }

    String label() {
        return reason.name().toLowerCase(Locale.ROOT);
    }

    /** A backlog that shrinks drains at that pace. Any other drains at its consumers', if publishing stops. */
    ObjectNode toJson() {
        double pace = trend.growth() < -MIN_GROWTH ? -trend.growth() : trend.finishing();
        return reading.toJson()
                .put("reason", label())
                .put("growth_rate", Math.abs(trend.growth()) > MIN_GROWTH ? trend.growth() : 0)
                .put("finish_rate", trend.finishing())
                .put(
                        "drain_ms",
                        pace > 0 ? Long.valueOf(Math.round(reading.backlog().unfinished() * 1000.0 / pace)) : null);
    }

    private static @Nullable Reason reasonFor(Reading reading, Trend trend, Wiring wiring) {
        Subject subject = reading.subject();
        Backlog backlog = reading.backlog();
        boolean isGrowing = backlog.unfinished() >= MIN_BACKLOG && trend.growth() > MIN_GROWTH;
        if (reading.warning() != null) {
            return Reason.WARNING;
        } else if (backlog.consumers() == 0 && wiring.holdsDeadLetters(subject)) {
            return Reason.DEAD_LETTERS;
        } else if (reading.abandonedMillis() > 0) {
            return Reason.ABANDONED;
        } else if (reading.paused()) {
            return Reason.PAUSED;
        } else if (!reading.isWork()) {
            return subject.is("list") && isGrowing ? Reason.GROWING : null;
        } else if (backlog.consumers() == 0) {
            return backlog.ready() == 0 || wiring.needsNoConsumer(subject) ? null : Reason.NO_CONSUMERS;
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
