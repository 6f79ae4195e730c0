package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Flow;
import dev.braidmq.amqp10.frames.ProtocolError;
import dev.braidmq.engine.value.Sizes;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.jspecify.annotations.Nullable;

/** The broker's end of a link. */
abstract class Link {
    /** A link with its buffers for an ordinary message, and an address of the longest names. */
    private static final int OWN_BYTES = 4096;

    final LinkSession session;
    final int handle;
    final String name;

    /** A queue that was made for the link, and goes with it. */
    @Nullable
    String temporaryQueue;

    private boolean isReleased;

    Link(LinkSession session, Attach attach) {
        this.session = session;
        this.handle = (int) attach.getHandle();
        this.name = attach.getName();
    }

    static long priceOf(String name) {
        return OWN_BYTES + Sizes.of(name);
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

    final void enterMemory() {
        session.owner.client.memory().add(priceOf(name));
    }

    final void release(boolean wasAsked) {
        if (!isReleased) {
            isReleased = true;
            session.owner.client.memory().add(-priceOf(name));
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
