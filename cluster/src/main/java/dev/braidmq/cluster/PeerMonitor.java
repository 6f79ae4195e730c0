package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import dev.braidmq.cluster.raft.Voter;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the other nodes say of themselves, each asked by a thread of its own. It finds the leader for clients,
 * a source for copies, and the formats that the members support. Any thread may call it.
 */
final class PeerMonitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PeerMonitor.class);
    private static final int INTERVAL_MILLIS = 200;
    private static final Duration TIMEOUT = Duration.ofSeconds(3);
    private static final Duration VANISHED = Duration.ofSeconds(5);

    /** The answer to the latest question. */
    record Reply(Member member, InetSocketAddress address, NodeReport report) {}

    private final ClusterOptions options;
    private final Function<Member, RpcClient> clients;
    private final ThreadFactory threads;
    private final Ticker clock;
    private final Map<String, Watch> watches = new ConcurrentHashMap<>();
    private final Map<String, Long> askedNanos = new ConcurrentHashMap<>();
    private volatile @Nullable Long lastStoppingNanos;

    PeerMonitor(ClusterOptions options, Function<Member, RpcClient> clients, ThreadFactory threads, Ticker clock) {
        this.options = options;
        this.clients = clients;
        this.threads = threads;
        this.clock = clock;
    }

    /** Returns a new way to call a node. */
    RpcClient clientOf(Member member) {
        return clients.apply(member);
    }

    /** Asks the members from now on, and the nodes that the options list. */
    void watch(List<Voter> voters) {
        watchOnly(Stream.concat(options.members().stream(), voters.stream().map(options::memberOf))
                .filter(member -> !member.equals(options.self()))
                .collect(Collectors.toSet()));
    }

    private synchronized void watchOnly(Collection<Member> members) {
        for (Watch watch : List.copyOf(watches.values())) {
            if (!members.contains(watch.member)) {
                watches.remove(watch.member.name());
                watch.stop();
            }
        }
        members.forEach(member -> watches.computeIfAbsent(member.name(), absent -> new Watch(member).start()));
    }

    /** Returns null for a node that did not answer. */
    @Nullable
    NodeReport reportOf(String name) {
        Watch watch = watches.get(name);
        Reply reply = watch == null ? null : watch.reply;
        return reply == null ? null : reply.report;
    }

    /** Returns what a node had when it last answered with any data, however long ago. */
    LogProgress lastProgressOf(String name) {
        Watch watch = watches.get(name);
        return watch == null ? LogProgress.NONE : watch.lastProgress;
    }

    Stream<Reply> answers() {
        return watches.values().stream().flatMap(watch -> Stream.ofNullable(watch.reply));
    }

    /** Returns the node that serves. One that has been deposed may not know it yet, but its term is lower. */
    Optional<Reply> leader() {
        return answers()
                .filter(reply -> reply.report.state() == NodeState.LEADER)
                .max(Comparator.comparingLong(reply -> reply.report.term()));
    }

    /** Returns whom to copy. There may be no leader until the node that asks has its copy, and so makes a majority. */
    Optional<Reply> source() {
        return leader().or(() -> answers()
                .filter(reply -> reply.report.state() == NodeState.FOLLOWER)
                .max(Comparator.comparingLong(reply -> reply.report.progress().index())));
    }

    /** Returns when another node last said that it is stopping, or null if none has. */
    @Nullable
    Long lastStoppingNanos() {
        return lastStoppingNanos;
    }

    void wasAskedBy(String name) {
        askedNanos.put(name, clock.nanoTime());
    }

    boolean hasVanished(String name) {
        Long nanos = askedNanos.get(name);
        return nanos == null || clock.nanoTime() - nanos > VANISHED.toNanos();
    }

    @Override
    public void close() {
        watchOnly(List.of());
    }

    /** The JDK words a failed lookup in two ways by turns, each of which would be logged as news. */
    private static String complaintOf(IOException failure) {
        if (failure instanceof UnknownHostException) {
            return "its host cannot be looked up";
        }
        return failure instanceof ConnectException ? "it takes no connection" : String.valueOf(failure.getMessage());
    }

    private final class Watch {
        final Member member;
        volatile @Nullable Reply reply;
        volatile LogProgress lastProgress = LogProgress.NONE;
        private final Thread thread = threads.newThread(this::run);
        private boolean wasReached;
        private String lastComplaint = "";

        Watch(Member member) {
            this.member = member;
        }

        Watch start() {
            thread.start();
            return this;
        }

        void stop() {
            thread.interrupt();
        }

        private void run() {
            try (RpcClient client = clients.apply(member)) {
                while (!Thread.currentThread().isInterrupted()) {
                    ask(client);
                    clock.sleepMillis(INTERVAL_MILLIS);
                }
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        }

        private void ask(RpcClient client) {
            try {
                NodeReport report = NodeReport.decode(client.call(Rpc.REPORT, new byte[0], TIMEOUT));
                reply = new Reply(member, client.reached(), report);
                lastProgress = report.progress().index() < 0 ? lastProgress : report.progress();
                if (report.state() == NodeState.STOPPING) {
                    lastStoppingNanos = clock.nanoTime();
                }
                if (!wasReached) {
                    LOG.info("Reached {}", member);
                }
                wasReached = true;
                lastComplaint = "";
            } catch (IOException e) {
                reply = null;
                wasReached = false;
                String complaint = complaintOf(e);
                if (!complaint.equals(lastComplaint) && !Thread.currentThread().isInterrupted()) {
                    LOG.warn("Cannot reach {}: {}", member, complaint);
                }
                lastComplaint = complaint;
            }
        }
    }
}
