package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Flow;
import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.ProtocolError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.jspecify.annotations.Nullable;

/** The broker's end of a link. */
abstract class Link {
    /** A link with its buffers for an ordinary message. */
    private static final int OWN_BYTES = 3072;

    /** For each byte of its attach, which has all else that it keeps: a name, an address, and filters that are parsed. */
    private static final int BYTES_PER_ATTACH_BYTE = 8;

    final LinkSession session;
    final int handle;
    final String name;

    /** A queue that was made for the link, and goes with it. */
    @Nullable
    String temporaryQueue;

    private long memoryBytes;
    private boolean isReleased;

    Link(LinkSession session, Attach attach) {
        this.session = session;
        this.handle = (int) attach.getHandle();
        this.name = attach.getName();
    }

    static long priceOf(Frame attach) {
        return OWN_BYTES + (long) BYTES_PER_ATTACH_BYTE * attach.body().remaining();
    }

    /** The broker's attach has been sent. */
    void attached() {}

    abstract void flow(Flow flow);

    /** Throws a {@link ProtocolError} if the client's rights no longer allow the link. */
    void requireAccess() {}

    /** Lets go of all that it holds, because the client has detached it or for any other reason. */
    abstract void letGo(boolean wasAsked);

    final boolean isReleased() {
        return isReleased;
    }

    final void enterMemory(Frame attach) {
        memoryBytes = priceOf(attach);
        session.owner.client.memory().add(memoryBytes);
    }

    final void release(boolean wasAsked) {
        if (!isReleased) {
            isReleased = true;
            session.owner.client.memory().add(-memoryBytes);
            letGo(wasAsked);
            if (temporaryQueue != null) {
                session.owner.abandon(temporaryQueue);
            }
        }
    }

    final void fail(ProtocolError error) {
        session.fail(this, error, null);
    }
}
