package dev.braidmq.engine.retry;

import java.util.OptionalLong;

/**
 * Decides what follows a failed attempt at a message: a wait and another attempt, or a dead letter.
 *
 * @param maxAttempts how often a message is tried, the first time included
 */
public record RetryPolicy(long maxAttempts, RetrySchedule schedule) {

    /** Whether a message is dead-lettered once an attempt has failed. Attempts count from 1. */
    public boolean givesUpAfter(long attempt) {
        return attempt >= maxAttempts;
    }

    /** Returns how long the message waits after an attempt has failed, or nothing if it is to be dead-lettered. */
    public OptionalLong delayAfter(long attempt) {
        return givesUpAfter(attempt) ? OptionalLong.empty() : OptionalLong.of(schedule.millisAfter(attempt));
    }
}
