package dev.braidmq.engine.topic;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.MessagePicker;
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

    ChannelPicker(Channel channel) {
        this.channel = channel;
        this.fences = new FenceCursor(
                channel.topic(), lane -> channel.partitionCursor(lane).head());
    }

    @Override
    public @Nullable Cursor next() {
        Cursor retries = channel.retryCursor();
        retries = retries != null && retries.readyCount() > 0 ? retries : null;
        if (retries != null && !servedRetryLast) {
            return retries;
        }
        Topic topic = channel.topic();
        for (int tried = 0; tried < topic.partitionCount(); tried++) {
            Cursor partition = channel.partitionCursor((turn + tried) % topic.partitionCount());
            if (partition.readyCount() > 0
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
    }
}
