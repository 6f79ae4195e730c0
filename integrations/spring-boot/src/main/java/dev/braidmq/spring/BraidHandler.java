package dev.braidmq.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Subscribes a singleton bean to the embedded broker, from when the application has started until it begins to stop. Put it
 * on a bean that is a {@link dev.braidmq.MessageHandler}, or on a method whose one parameter is a
 * {@link dev.braidmq.Message}, a {@code String} or a {@code byte[]}. Returning acknowledges, and throwing retries.
 *
 * <pre>
 * &#64;BraidHandler(queue = "invoices", concurrency = "4")
 * void send(String invoice) { ... }
 * </pre>
 *
 * <p>Name one source: a queue, a topic with a channel, or a list. Every attribute may hold <code>${placeholders}</code>.
 *
 * <p>The attributes from {@link #orderBy} on are the source's {@link dev.braidmq.QueueOptions}. They are stored, and one
 * that is left out keeps what the source has.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface BraidHandler {
    /** {@return the name of an AMQP queue} */
    String queue() default "";

    /** {@return the name of a topic, which needs a {@link #channel} too} */
    String topic() default "";

    /** {@return the name of a channel of the {@link #topic}} */
    String channel() default "";

    /** {@return the key of a Redis list} */
    String list() default "";

    /** {@return how many messages are handled at once} */
    String concurrency() default "1";

    /** {@return the name of the {@code Executor} bean to run on, in place of the subscription's own threads} */
    String executor() default "";

    /** {@return how often a message is tried before it is dead-lettered} */
    String maxAttempts() default "5";

    /** {@return the wait after the first failure, such as {@code 500ms}; it doubles each time} */
    String backoff() default "1s";

    /** {@return the longest wait after a failure} */
    String maxBackoff() default "1m";

    /** {@return the key of which one message is handled at a time, in order, such as {@code header:customer}} */
    String orderBy() default "";

    /** {@return the key by which messages take turns, such as {@code json:/tenant}} */
    String fairBy() default "";

    /** {@return how many messages of one {@link #fairBy} key may be out at once} */
    String fairMaxInFlight() default "";

    /** {@return for how long the queue or topic drops repeats, such as {@code 5m}} */
    String dedupWindow() default "";

    /** {@return the key that makes a message a repeat within that window, in place of its id} */
    String dedupBy() default "";

    /** {@return {@code true} to have the queue do what RabbitMQ's deduplication plugin does} */
    String messageDeduplication() default "";

    /** {@return which messages wait when they come back otherwise than by a handler's exception, such as {@code all}} */
    String delayedRetryType() default "";

    /** {@return the first such wait} */
    String delayedRetryMin() default "";

    /** {@return the longest such wait, which {@link #delayedRetryType} needs as it does the first} */
    String delayedRetryMax() default "";

    /** {@return by how much each such wait exceeds the one before} */
    String delayedRetryFactor() default "";
}
