package dev.braidmq.engine.simulation;

import dev.braidmq.engine.rig.TestMessage;

/** What a queue or a topic should hold. */
abstract class MailboxModel {
    final Plan plan;
    boolean deleted;

    MailboxModel(Plan plan) {
        this.plan = plan;
    }

    /** Takes a message, or returns false if there is no room for it. */
    abstract boolean offer(TestMessage message, long nowMillis);

    /** Checks the number of messages that the broker reports. */
    abstract void requireCount(long count, long nowMillis);

    abstract void restart();
}
