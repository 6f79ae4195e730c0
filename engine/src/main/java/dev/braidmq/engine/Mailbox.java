package dev.braidmq.engine;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A destination that holds messages, in numbered lanes: a queue's priorities or a topic's partitions. Each lane is a
 * sequence, whose id is the mailbox's followed by 16 bits for the lane. Durable state, but for the last four fields.
 */
abstract sealed class Mailbox extends Destination permits Queue, Topic {
    static final int LANE_BITS = 16;

    /** How much of its rate an idle mailbox saves up. Publishers are asked again only ten times a second. */
    private static final long BURST_MILLIS = 250;

    final QueueSpec spec;
    final QueueType type;
    QueueSettings settings;
    boolean paused;

    /** The session that an exclusive queue belongs to. */
    @Nullable
    Session owner;

    /** Its consumers and housekeeping, made when first needed. */
    @Nullable
    Feed feed;

    /** How many of its messages consumers hold. */
    int leaseCount;

    /** When it will have room for the next message under its publish rate. */
    double nextTurnMillis;

    Mailbox(long id, Vhost vhost, String name, QueueSpec spec) {
        super(id, vhost, name);
        this.spec = spec;
        this.type = spec.type();
        this.settings = QueueSettings.of(spec, null);
    }

    abstract int laneFor(Envelope envelope);

    abstract long endOffset(int lane);

    abstract void append(int lane, long offset, Entry entry);

    abstract List<Sequence> sequences();

    /** Returns those, and the one of its pending dead letters if it has that. */
    final List<Sequence> allSequences() {
        Sequence deadLetters = this instanceof Queue queue ? queue.deadLetters() : null;
        return deadLetters == null
                ? sequences()
                : Stream.concat(sequences().stream(), Stream.of(deadLetters)).toList();
    }

    /** Returns how many messages a new consumer could get. */
    abstract long messageCount();

    /** Whether anything may have to be removed without a consumer asking. */
    abstract boolean needsHousekeeping();

    /** Counts a message against the publish rate. Only a sender that can be held back may, or the debt has no bound. */
    void takeTurn(long nowMillis) {
        if (settings.maxPublishRate() != QueueSettings.NONE) {
            nextTurnMillis =
                    Math.max(nextTurnMillis, (double) (nowMillis - BURST_MILLIS)) + 1000.0 / settings.maxPublishRate();
        }
    }

    boolean isOverRate(long nowMillis) {
        return nextTurnMillis > nowMillis;
    }

    /** Whether a turn that it gave out is still to come. */
    boolean isOverRate(long nowMillis, double turnMillis) {
        return !deleted && Math.min(turnMillis, nextTurnMillis) > nowMillis;
    }

    void setPaused(boolean value) {
        paused = value;
    }

    /** Returns the name that permissions are checked against. */
    String guardedName() {
        return name;
    }

    long sequenceId(int lane) {
        return id << LANE_BITS | lane;
    }

    /** Ends its consumers, as it has been deleted. */
    void closeFeed() {
        if (feed != null) {
            feed.close();
        }
    }

    int consumerCount() {
        return feed == null ? 0 : feed.subscriptions.size();
    }

    @Override
    String describe() {
        return vhost.describeQueue(name);
    }

    @Override
    boolean survivesRestart() {
        return spec.durable() && !spec.exclusive();
    }

    @Override
    void applyPolicy(@Nullable Policy policy) {
        long rate = settings.maxPublishRate();
        settings = QueueSettings.of(spec, policy);
        nextTurnMillis = rate == settings.maxPublishRate() ? nextTurnMillis : 0;
    }
}
