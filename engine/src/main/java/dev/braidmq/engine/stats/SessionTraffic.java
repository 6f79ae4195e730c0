package dev.braidmq.engine.stats;

import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.vhost.Vhost;
import org.jspecify.annotations.Nullable;

/** Counts one session's messages, for its connection and for its protocol. */
public final class SessionTraffic {
    private final Statistics statistics;
    private final EngineClock clock;
    private final Vhost vhost;

    private final Traffic own = new Traffic();
    private @Nullable Traffic ofProtocol;

    SessionTraffic(Statistics statistics, EngineClock clock, Vhost vhost) {
        this.statistics = statistics;
        this.clock = clock;
        this.vhost = vhost;
    }

    /** Counts its messages as a protocol's from now on. */
    public void countAs(String protocol) {
        ofProtocol = statistics.protocolTraffic(vhost, protocol);
    }
    /** Counts messages. Publishers and leases do so themselves. */
    public void count(Traffic.Event event, long messages) {
        own.count(event, messages, clock.uptimeMillis());
        if (ofProtocol != null) {
            ofProtocol.count(event, messages, clock.uptimeMillis());
        }
    }
    /** Counts messages that were dropped because its client asked for that. */
    public void countDropped(DropReason reason, long messages) {
        statistics.countDropped(vhost, reason, messages);
    }

    /** Counts publishes that matched no binding. */
    public void countUnroutable(long messages) {
        countDropped(DropReason.UNROUTABLE, messages);
        statistics.counts().unroutable += messages;
    }

    /** Says that one of those goes back to its publisher. */
    public void countReturned() {
        statistics.counts().returnedUnroutable++;
    }

    public void countOpened() {
        statistics.counts().openedConnections++;
    }

    public void countClosed() {
        statistics.counts().closedConnections++;
    }

    public Flow flow() {
        return Traffic.flowOf(own, clock.uptimeMillis());
    }
}
