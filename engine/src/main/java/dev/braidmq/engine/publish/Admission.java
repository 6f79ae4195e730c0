package dev.braidmq.engine.publish;

/**
 * Whether a client's next piece of work may go on, and why not. After anything but {@link #GO}, ask again at the
 * engine's next progress.
 */
public enum Admission {
    GO,
    /** The disk must catch up, which takes a moment. */
    WAIT_FOR_DISK,
    /** A queue or topic is beyond its publish rate. */
    WAIT_FOR_RATE,
    /** The disk is full, and nothing more can be logged until it catches up, which may take long. */
    WAIT_FOR_SPACE,
    /**
     * The disk is below its watermark, which may last long. A protocol that can tell its client why may wait instead.
     */
    REFUSE_DISK_FULL;

    public enum Work {
        /** It adds messages. Only this is ever refused. */
        PUBLISH,
        /** The rest of a publish that was admitted, such as its body or its transaction's commit. */
        FINISH_PUBLISH,
        /** Anything else, such as an acknowledgement, which goes on while the disk is full. */
        OTHER
    }

    public boolean waits() {
        return this != GO && !refuses();
    }

    public boolean refuses() {
        return this == REFUSE_DISK_FULL;
    }

    /** Returns why the work may not go on, in words for a client. */
    public String reason() {
        return switch (this) {
            case GO -> throw new IllegalStateException("work that is admitted has no reason to stop");
            case WAIT_FOR_DISK -> "the disk is catching up";
            case WAIT_FOR_RATE -> "a queue or topic is at its max-publish-rate";
            case WAIT_FOR_SPACE, REFUSE_DISK_FULL -> "the broker is low on disk space";
        };
    }
}
