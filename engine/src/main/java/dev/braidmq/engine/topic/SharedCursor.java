package dev.braidmq.engine.topic;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.OffsetSet;

/** A channel's progress through a partition that others read too. It releases nothing, and keeps no count of bytes. */
@Durable
final class SharedCursor extends Cursor {

    private final Channel channel;

    SharedCursor(Channel channel, int lane, long startOffset) {
        super(channel, lane, channel.topic().partition(lane));
        this.channel = channel;
        retained().add(0, startOffset);
        forgetLeases();
    }

    /** Settles messages whoever holds them, and returns how many had not been. */
    @Applies
    long skip(OffsetSet offsets) {
        long before = retained().size();
        settled(offsets, 0);
        take(offsets);
        forgetRejected(offsets);
        return retained().size() - before;
    }

    /** A link's channel gets messages that the topic has yet to hand to the clients' channels. See {@link Channels}. */
    @Override
    public long endOffset() {
        return channel.isLinks() && !channel.topic().isPaused()
                ? sequence().endOffset()
                : channel.topic().channels().handedTo(lane());
    }

    @Applies
    @Override
    protected void markSettled(OffsetSet offsets, long bodyBytes) {
        retained().addAll(offsets);
    }

    /** What salvage has released is gone for channels too, and must not hold up retention. */
    @Applies
    @Override
    protected void reconcileRetained(OffsetSet released) {
        retained().addAll(released);
    }

    @Override
    protected boolean sharesSequence() {
        return true;
    }

    /** The tags of a partition's entries mean something else. */
    @Override
    protected int returnsWhenAppended(Entry entry) {
        return 0;
    }
}
