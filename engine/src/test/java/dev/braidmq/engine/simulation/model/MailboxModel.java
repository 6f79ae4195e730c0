package dev.braidmq.engine.simulation.model;

import dev.braidmq.engine.rig.TestMessage;

/** What a queue or a topic should hold. */
public abstract class MailboxModel {
    public final Plan plan;
    public boolean deleted;

    MailboxModel(Plan plan) {
        this.plan = plan;
    }

    /** Takes a message, or returns false if there is no room for it. */
    abstract boolean offer(TestMessage message, Moment now);

    /** Checks the number of messages that the broker reports. */
    public abstract void requireCount(long count, Moment now);

    abstract void restart();
}
