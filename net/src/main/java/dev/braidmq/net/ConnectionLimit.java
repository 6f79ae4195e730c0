package dev.braidmq.net;

import io.netty.channel.Channel;

/** Counts the connections of some listeners against a limit. Owned by the engine thread. */
public final class ConnectionLimit {
    /** So many beyond the limit may stay long enough to be told why they are refused. Any more are only closed. */
    private static final int MAX_BEING_REFUSED = 256;

    enum Admission {
        SERVE,
        REFUSE,
        DROP
    }

    private final int max;
    private int served;
    private int beingRefused;

    public ConnectionLimit(int max) {
        this.max = max;
    }

    /** Decides on a new connection, and counts it until it closes. */
    @SuppressWarnings("FutureReturnValueIgnored")
    Admission admit(Channel channel) {
        if (served < max) {
            served++;
            channel.closeFuture().addListener(closed -> served--);
            return Admission.SERVE;
        }
        if (beingRefused < MAX_BEING_REFUSED) {
            beingRefused++;
            channel.closeFuture().addListener(closed -> beingRefused--);
            return Admission.REFUSE;
        }
        return Admission.DROP;
    }
}
