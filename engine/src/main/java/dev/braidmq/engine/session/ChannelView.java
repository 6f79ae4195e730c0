package dev.braidmq.engine.session;

import dev.braidmq.engine.delivery.ChannelMode;

/** An AMQP channel, or whatever else holds a connection's consumers. */
public record ChannelView(
        Peer peer,
        int number,
        String vhost,
        String user,
        int consumers,
        int unacknowledged,
        int sharedPrefetch,
        ChannelMode mode) {

    public static String name(Peer peer, int number) {
        return peer.name() + " (" + number + ")";
    }
}
