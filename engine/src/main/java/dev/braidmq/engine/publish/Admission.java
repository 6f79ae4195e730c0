package dev.braidmq.engine.publish;

/**
 * Whether a client's next piece of work may go on, and why not. After anything but {@link #GO}, ask again at the
 * engine's next progress.
 */
public enum Admission {
    GO,
    /** The disk must catch up, which takes a moment. */
    WAIT_FOR_DISK,
    /** The session's last publish took a queue or topic beyond its rate. */
    WAIT_FOR_RATE,
    /**
     * The disk is below its watermark, which may last long. A protocol that can tell its client why may wait instead.
     */
    REFUSE_DISK_FULL;

    public enum Work {
        /** It adds messages. */
        PUBLISH,
        /** Anything else, such as an acknowledgement, which goes on while the disk is full. */
        OTHER
    }

    public boolean waits() {
        return this == WAIT_FOR_DISK || this == WAIT_FOR_RATE;
    }
}
