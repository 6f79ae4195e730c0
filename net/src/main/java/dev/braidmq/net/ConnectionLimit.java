package dev.braidmq.net;

import io.netty.channel.Channel;

/** Counts the connections of some listeners against a limit. Owned by the engine thread. */
public final class ConnectionLimit {

    enum Admission {
        SERVE,
        REFUSE,
        DROP
    }

    private final int max;
    /** So many beyond the limit may stay long enough to be told why they are refused. Any more are only closed. */
    private final int maxBeingRefused;

    private int served;
    private int beingRefused;

    public ConnectionLimit(int max) {
        this.max = max;
        this.maxBeingRefused = Math.min(256, 8 + max / 8);
    }

    public int max() {
        return max;
    }

    public int used() {
        return served;
    }

    /** Decides on a new connection, and counts it until it closes. */
    @SuppressWarnings("FutureReturnValueIgnored")
    Admission admit(Channel channel) {
        if (served < max) {
            served++;
            channel.closeFuture().addListener(closed -> served--);
            return Admission.SERVE;
        }
        if (beingRefused < maxBeingRefused) {
            beingRefused++;
            channel.closeFuture().addListener(closed -> beingRefused--);
            return Admission.REFUSE;
        }
        return Admission.DROP;
    }
}
