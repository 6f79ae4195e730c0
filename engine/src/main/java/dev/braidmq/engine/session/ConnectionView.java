package dev.braidmq.engine.session;

import dev.braidmq.engine.stats.Flow;

/** A client that has a session. */
public record ConnectionView(
        Peer peer,
        String vhost,
        String user,
        long sinceMillis,
        int channels,
        int consumers,
        long unacknowledged,
        Flow flow) {}
