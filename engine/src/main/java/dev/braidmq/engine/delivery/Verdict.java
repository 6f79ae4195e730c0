package dev.braidmq.engine.delivery;

/** What a consumer says of a message that it holds. A topic keeps its messages whatever is said. */
public enum Verdict {
    ACKNOWLEDGE,
    /** Put it back where it was. */
    REQUEUE,
    /** The same, after an attempt that failed. Only a queue that delays retries tells the two apart. */
    FAIL,
    /** Dead-letter it, or drop it if its queue has nowhere to send it. */
    REJECT,
    /** Dead-letter it, to a queue that is made for that if its own has no dead-letter exchange. */
    GIVE_UP;

    public boolean requeues() {
        return this == REQUEUE || this == FAIL;
    }
}
