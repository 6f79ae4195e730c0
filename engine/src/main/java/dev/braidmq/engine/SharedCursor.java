package dev.braidmq.engine;

import dev.braidmq.store.index.OffsetSet;

/** A channel's progress through a partition that others read too. It releases nothing, and keeps no count of bytes. */
final class SharedCursor extends Cursor {
    private final Channel channel;

    SharedCursor(Channel channel, int lane, long startOffset) {
        super(channel, lane, channel.topic.partition(lane));
        this.channel = channel;
        retained.add(0, startOffset);
        resetVolatileState();
    }

    /** Settles messages whoever holds them, and returns how many had not been. */
    long skip(OffsetSet offsets) {
        long before = retained.size();
        settled(offsets, 0);
        take(offsets);
        forgetRejected(offsets);
        return retained.size() - before;
    }

    /** A link's channel takes no part in the handing over, so that NSQ's first channel still gets what waited for it. */
    @Override
    long endOffset() {
        return channel.isLinks && !channel.topic.paused ? sequence.endOffset() : channel.topic.handedTo(lane);
    }

    @Override
    void putBack(OffsetSet offsets, long bodyBytes) {
        super.putBack(offsets, bodyBytes);
        channel.fences.rewind();
    }

    @Override
    void markSettled(OffsetSet offsets, long bodyBytes) {
        retained.addAll(offsets);
    }

    /** What salvage has released is gone for channels too, and must not hold up retention. */
    @Override
    void reconcileRetained(OffsetSet released) {
        retained.addAll(released);
    }
}
