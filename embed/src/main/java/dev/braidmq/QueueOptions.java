package dev.braidmq;

import static java.util.Objects.requireNonNull;

import dev.braidmq.embed.RuleArguments;
import dev.braidmq.engine.settings.Setting;
import java.time.Duration;

/**
 * How a queue, channel or topic treats keys and retries, for {@link Braid#configure(Source, QueueOptions)}. Immutable. A
 * value that is malformed or out of range is an {@link IllegalArgumentException}.
 *
 * <p>A key is named as {@code routing-key}, {@code message-id}, {@code group-id}, {@code header:NAME}, or {@code json:POINTER} into the body,
 * such as {@code json:/customer/id}.
 */
public final class QueueOptions {
    final RuleArguments arguments;

    private QueueOptions(RuleArguments arguments) {
        this.arguments = arguments;
    }

    /**
     * Begins options that change only what they name.
     *
     * @return options that change nothing
     */
    public static QueueOptions keepingOthers() {
        return new QueueOptions(RuleArguments.none(false));
    }

    /**
     * Begins options that also turn off those of this class's settings that they do not name. Policies still apply.
     *
     * @return options that turn all of them off
     */
    public static QueueOptions clearingOthers() {
        return new QueueOptions(RuleArguments.none(true));
    }

    /**
     * Lets out one message of a key at a time, in the order of arrival, however many handlers and clients consume.
     *
     * @param key which part of a message is its key
     * @return new options
     */
    public QueueOptions withOrderBy(String key) {
        return new QueueOptions(arguments.withText(Setting.ORDER_BY, key));
    }

    /**
     * Has keys take turns, so that one key's backlog does not delay the others.
     *
     * @param key which part of a message is its key
     * @return new options
     */
    public QueueOptions withFairBy(String key) {
        return new QueueOptions(arguments.withText(Setting.FAIR_BY, key));
    }

    /**
     * Limits how many messages of one key are out at once. It needs {@link #withFairBy}.
     *
     * @param limit at least 1
     * @return new options
     */
    public QueueOptions withFairMaxInFlight(int limit) {
        return new QueueOptions(arguments.withWhole(Setting.FAIR_MAX_IN_FLIGHT, limit));
    }

    /**
     * Has a queue or topic confirm a repeat without storing it. A repeat has the same {@link Message#id}, unless
     * {@link #withDedupBy} names another key.
     *
     * @param window for how long a key is remembered, at least a millisecond
     * @return new options
     */
    public QueueOptions withDedupWindow(Duration window) {
        return new QueueOptions(arguments.withMillis(Setting.DEDUP_WINDOW, window));
    }

    /**
     * Says what makes a message a repeat. It needs {@link #withDedupWindow}.
     *
     * @param key which part of a message is its key
     * @return new options
     */
    public QueueOptions withDedupBy(String key) {
        return new QueueOptions(arguments.withText(Setting.DEDUP_BY, key));
    }

    /**
     * Has a queue refuse a message while it holds one with the same {@code x-deduplication-header}, as RabbitMQ's
     * deduplication plugin does.
     *
     * @param on whether to do so
     * @return new options
     */
    public QueueOptions withMessageDeduplication(boolean on) {
        return new QueueOptions(arguments.withFlag(Setting.MESSAGE_DEDUPLICATION, on));
    }

    /**
     * Has a message wait when a client gives it back, times out or goes away. One whose handler throws waits as
     * {@link SubscribeOptions#withBackoff} says instead.
     *
     * @param type which returns wait: {@code all}, {@code failed}, {@code returned}, or none with {@code disabled}
     * @param min the first wait, of at least a millisecond
     * @param max the longest wait, of at least {@code min}
     * @return new options
     */
    public QueueOptions withDelayedRetry(String type, Duration min, Duration max) {
        if (requireNonNull(min, "min").compareTo(max) > 0) {
            throw new IllegalArgumentException(
                    "the retries wait from " + min + " to " + max + "; give the shorter first");
        }
        return new QueueOptions(arguments
                .withText(Setting.DELAYED_RETRY_TYPE, type)
                .withMillis(Setting.DELAYED_RETRY_MIN, min)
                .withMillis(Setting.DELAYED_RETRY_MAX, max));
    }

    /**
     * Has those waits grow exponentially, with jitter. It needs {@link #withDelayedRetry}.
     *
     * @param factor from 1 to 100
     * @return new options
     */
    public QueueOptions withDelayedRetryFactor(double factor) {
        return new QueueOptions(arguments.withReal(Setting.DELAYED_RETRY_FACTOR, factor));
    }
}
