package dev.braidmq.engine.topic;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.MessagePicker;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a channel's next message. The partitions take turns, and every other message is one that was deferred, so
 * that none of them starves.
 */
final class ChannelPicker implements MessagePicker {
    private final Channel channel;

    /** It goes by what has been delivered, as its consumers finish in any order anyway. */
    private final FenceCursor fences;

    /** The partition that is next to be served, if it has a message. */
    private int turn;

    private boolean servedRetryLast;

    /** The lanes whose head is damaged, each with that offset. */
    private Map<Cursor, Long> stopped = Map.of();

    ChannelPicker(Channel channel) {
        this.channel = channel;
        this.fences = new FenceCursor(
                channel.topic(), lane -> channel.partitionCursor(lane).head());
    }

    @Override
    public @Nullable Cursor next() {
        Cursor retries = channel.retryCursor();
        retries = retries != null && retries.readyCount() > 0 && !isStopped(retries) ? retries : null;
        if (retries != null && !servedRetryLast) {
            return retries;
        }
        Topic topic = channel.topic();
        for (int tried = 0; tried < topic.partitionCount(); tried++) {
            Cursor partition = channel.partitionCursor((turn + tried) % topic.partitionCount());
            if (partition.readyCount() > 0
                    && !isStopped(partition)
                    && (topic.fences().isEmpty() || partition.head() < fences.ceiling(partition.lane()))) {
                return partition;
            }
        }
        return retries;
    }

    @Override
    public void served(Cursor cursor) {
        servedRetryLast = cursor.lane() == Channel.RETRY_LANE;
        turn = servedRetryLast ? turn : cursor.lane() + 1;
    }

    @Override
    public void messagesCameBack() {
        fences.rewind();
        resumeAll();
    }

    /** Leaves out a lane for as long as it has the same head. If no partition would be left, it returns false instead. */
    boolean stopAtHead(Cursor cursor) {
        if (cursor.lane() != Channel.RETRY_LANE
                && channel.cursors().stream()
                        .allMatch(other ->
                                other.lane() == Channel.RETRY_LANE || other.equals(cursor) || isStopped(other))) {
            return false;
        }
        stopped = stopped.isEmpty() ? new HashMap<>() : stopped;
        stopped.put(cursor, cursor.head());
        return true;
    }

    void resumeAll() {
        stopped = Map.of();
    }

    private boolean isStopped(Cursor cursor) {
        return !stopped.isEmpty() && stopped.getOrDefault(cursor, -1L) == cursor.head();
    }
}
