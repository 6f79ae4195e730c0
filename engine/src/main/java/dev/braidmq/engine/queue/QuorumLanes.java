package dev.braidmq.engine.queue;

import dev.braidmq.engine.message.Envelope;

/**
 * Which lane of a quorum queue holds which of its 32 priorities. Lane 0 has the default priority and lane 1 the highest,
 * so a queue that was stored with only a normal and a high lane keeps its order. Any other priority has the lane two above it.
 */
final class QuorumLanes {
    /** The lane of the highest priority. */
    static final int TOP = 1;

    private static final int DEFAULT_PRIORITY = 4;
    private static final int MAX_PRIORITY = 31;

    private QuorumLanes() {}

    static int laneOf(int priority) {
        if (priority == Envelope.NO_PRIORITY || priority == DEFAULT_PRIORITY) {
            return 0;
        }
        return priority >= MAX_PRIORITY ? TOP : priority + 2;
    }

    static int priorityOf(int lane) {
        return switch (lane) {
            case 0 -> DEFAULT_PRIORITY;
            case TOP -> MAX_PRIORITY;
            default -> lane - 2;
        };
    }
}
