package dev.braidmq.engine.stats;

/** What is counted for the whole broker, and so outlasts any vhost. Unroutable messages are publishes to exchanges. */
public final class BrokerCounts {
    long openedConnections;
    long closedConnections;
    long unroutable;
    long returnedUnroutable;

    public long openedConnections() {
        return openedConnections;
    }

    public long closedConnections() {
        return closedConnections;
    }

    public long droppedUnroutable() {
        return unroutable - returnedUnroutable;
    }

    public long returnedUnroutable() {
        return returnedUnroutable;
    }
}
