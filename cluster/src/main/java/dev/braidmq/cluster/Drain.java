package dev.braidmq.cluster;

import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.net.Protocol;
import io.netty.util.concurrent.Ticker;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The first part of a node's stop, for clients that dial the one address in their route until they next ask for it, as
 * RocketMQ's do. The node says that it is stopping, hands over the lead and goes on forwarding, while the leader puts its
 * own address in the routes. Any thread may call it.
 */
final class Drain {
    private static final Logger LOG = LoggerFactory.getLogger(Drain.class);
    private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(10);

    /** It outlasts one report that another node fails to give. */
    private static final Duration MAJORITY_TIMEOUT = Duration.ofSeconds(1);

    private static final int REVIEW_MILLIS = 50;

    private final LocalNode local;
    private final PeerMonitor peers;
    private final Membership membership;
    private final InetSocketAddress address;
    private final Ticker clock;
    private final AtomicInteger clients = new AtomicInteger();
    private volatile @Nullable Long lastClientNanos;

    Drain(LocalNode local, PeerMonitor peers, Membership membership, InetSocketAddress address, Ticker clock) {
        this.local = local;
        this.peers = peers;
        this.membership = membership;
        this.address = address;
        this.clock = clock;
    }

    /** Returns what takes sockets as another does, and notes that this node has such clients. */
    @SuppressWarnings("FutureReturnValueIgnored") // The listener leaves nothing to throw.
    Protocol watch(Protocol acceptor) {
        return (channel, overLimit) -> {
            clients.incrementAndGet();
            channel.closeFuture().addListener(closed -> {
                lastClientNanos = clock.nanoTime();
                clients.decrementAndGet();
            });
            acceptor.accept(channel, overLimit);
        };
    }

    /**
     * Returns this node's address in place of that of a node which is stopping. Only a client that has reached that one
     * where the nodes reach each other is known to have a way to this one.
     */
    InetSocketAddress detour(String listener, InetSocketAddress reached) {
        Integer port = local.report().routeAddress().ports().get(listener);
        boolean isStopping = peers.answers()
                .anyMatch(peer -> peer.report().state() == NodeState.STOPPING
                        && peer.address().getAddress().equals(reached.getAddress())
                        && Objects.equals(peer.report().routeAddress().ports().get(listener), reached.getPort()));
        return isStopping && port != null && !address.getAddress().isAnyLocalAddress()
                ? new InetSocketAddress(address.getAddress(), port)
                : reached;
    }

    /**
     * Blocks for as long as clients keep a route, unless none can have one to this node, or they have nowhere to go.
     *
     * @param isRunning says whether the node still works
     */
    void run(Duration time, BooleanSupplier isRunning) throws InterruptedException {
        if (time.isZero() || !mayBeInRoutes(time) || !awaitMajority()) {
            return;
        }
        LOG.info("Stopping in {} s, once clients have routes to another node (--cluster-drain-time)", time.toSeconds());
        local.beginToStop();
        waitWhile(HANDOVER_TIMEOUT, () -> isRunning.getAsBoolean() && local.serving() != null);
        waitWhile(time, isRunning);
    }

    /** A node that has just been restarted can vote before this one has its next report. */
    private boolean awaitMajority() throws InterruptedException {
        Deadline end = Deadline.after(clock, MAJORITY_TIMEOUT);
        while (!membership.othersAreMajority()) {
            if (end.hasPassed()) {
                return false;
            }
            clock.sleepMillis(REVIEW_MILLIS);
        }
        return true;
    }

    /** A client that was sent here when another node stopped may have yet to connect. */
    private boolean mayBeInRoutes(Duration time) {
        String advertised = local.report().routeAddress().advertised();
        boolean isBehindBalancer = !advertised.isEmpty()
                && peers.answers()
                        .allMatch(peer ->
                                peer.report().routeAddress().advertised().equals(advertised));
        return !isBehindBalancer
                && (clients.get() > 0 || isWithin(time, lastClientNanos) || isWithin(time, peers.lastStoppingNanos()));
    }

    private boolean isWithin(Duration time, @Nullable Long nanos) {
        return nanos != null && clock.nanoTime() - nanos < time.toNanos();
    }

    private void waitWhile(Duration time, BooleanSupplier condition) throws InterruptedException {
        Deadline end = Deadline.after(clock, time);
        Deadline alone = Deadline.after(clock, MAJORITY_TIMEOUT);
        while (condition.getAsBoolean() && !end.hasPassed()) {
            if (membership.othersAreMajority()) {
                alone = Deadline.after(clock, MAJORITY_TIMEOUT);
            } else if (alone.hasPassed()) {
                return;
            }
            clock.sleepMillis(REVIEW_MILLIS);
        }
    }
}
