package dev.braidmq.engine.queue.returns;

/** A deferred message's place in the order in which those of its lane are due. */
public record Filed(long dueMillis, long offset) {
    public static final Filed START = new Filed(0, 0);

    /** Returns the first place after this one. */
    public Filed following() {
        return new Filed(dueMillis, offset + 1);
    }
}
