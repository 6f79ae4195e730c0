package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.ProtocolError;

/** How many more transfers a session's client may send. It is sized to about the same number of bytes whatever they carry. */
final class IncomingWindow {
    static final int FIRST_FRAMES = 400;

    private static final int WINDOW_BYTES = 2 << 20;
    private static final int MIN_FRAMES = 16;
    private static final int MAX_FRAMES = 4096;

    private int nextId;
    private int left = FIRST_FRAMES;
    private int renewalAt = FIRST_FRAMES / 2;
    private long recentBytes;
    private int recentFrames;

    IncomingWindow(long firstId) {
        this.nextId = (int) firstId;
    }

    long nextId() {
        return Integer.toUnsignedLong(nextId);
    }

    int left() {
        return left;
    }

    /** Counts a transfer, and returns whether the window is due to be renewed. */
    boolean count(int sizeBytes) {
        if (left == 0) {
            throw ProtocolError.ofSession(
                    Condition.WINDOW_VIOLATION, "a transfer came while the session's incoming-window was 0");
        }
        nextId++;
        left--;
        recentBytes += sizeBytes;
        recentFrames++;
        return left == renewalAt;
    }

    /** Widens it, and returns whether that changed anything. What was granted before is never taken back. */
    boolean renew() {
        int frames = (int) Math.max(
                MIN_FRAMES, Math.min(MAX_FRAMES, (long) WINDOW_BYTES * recentFrames / Math.max(1, recentBytes)));
        recentBytes = 0;
        recentFrames = 0;
        boolean widens = frames > left;
        left = Math.max(left, frames);
        renewalAt = frames / 2;
        return widens;
    }
}
