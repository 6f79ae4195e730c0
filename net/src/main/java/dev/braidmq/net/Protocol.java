package dev.braidmq.net;

import io.netty.channel.Channel;

/** What a listener speaks. */
public interface Protocol {
    /**
     * Takes a new socket, on the engine thread.
     *
     * @param overLimit whether there are too many connections, in which case the client is to be told so and sent away
     */
    void accept(Channel channel, boolean overLimit);

    /** Starts a connection that {@link #accept} has made. */
    static void serve(Connection connection) {
        connection.attach();
    }
}
