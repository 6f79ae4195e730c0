package dev.braidmq;

import static java.util.Objects.requireNonNull;

import dev.braidmq.embed.HandlerSettings;
import java.time.Duration;
import java.util.concurrent.Executor;

/** How a handler is run and retried. Immutable. A value out of range is an {@link IllegalArgumentException}. */
public final class SubscribeOptions {
    final HandlerSettings settings;

    private SubscribeOptions(HandlerSettings settings) {
        this.settings = settings;
    }

    /**
     * Gives the defaults.
     *
     * @return one message at a time on the subscription's own thread, five attempts, and a back-off from a second to a
     *     minute
     */
    public static SubscribeOptions defaults() {
        return new SubscribeOptions(new HandlerSettings(null, 1, 5, Duration.ofSeconds(1), Duration.ofMinutes(1)));
    }

    /**
     * Limits how many messages are handled at once. With no executor, the subscription has so many threads.
     *
     * @param limit from 1, which keeps the source's order, to 10,000
     * @return new options
     */
    public SubscribeOptions withConcurrency(int limit) {
        return new SubscribeOptions(new HandlerSettings(
                settings.executor(), limit, settings.maxAttempts(), settings.firstBackoff(), settings.maxBackoff()));
    }

    /**
     * Runs the handler on an executor, which Braid never shuts down. A task that it rejects is offered again, at no cost in
     * attempts.
     *
     * @param executor the executor; use {@link #withConcurrency} to give it more than one task at a time
     * @return new options
     */
    public SubscribeOptions withExecutor(Executor executor) {
        requireNonNull(executor, "executor");
        return new SubscribeOptions(new HandlerSettings(
                executor,
                settings.concurrency(),
                settings.maxAttempts(),
                settings.firstBackoff(),
                settings.maxBackoff()));
    }

    /**
     * Says when to give up on a message.
     *
     * @param attempts from 1 to 65,535; a message that fails at this {@link Message#attempt} is dead-lettered
     * @return new options
     */
    public SubscribeOptions withMaxAttempts(int attempts) {
        return new SubscribeOptions(new HandlerSettings(
                settings.executor(), settings.concurrency(), attempts, settings.firstBackoff(), settings.maxBackoff()));
    }

    /**
     * Says how long a message waits after a failure. The wait doubles each time.
     *
     * @param first the wait after the first failure, of at least a millisecond
     * @param max the longest wait, from {@code first} to 365 days
     * @return new options
     */
    public SubscribeOptions withBackoff(Duration first, Duration max) {
        return new SubscribeOptions(
                new HandlerSettings(settings.executor(), settings.concurrency(), settings.maxAttempts(), first, max));
    }
}
