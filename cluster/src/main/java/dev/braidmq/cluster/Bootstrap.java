package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.log.SnapshotPoint;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.log.LogPosition;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a node without a cluster's data gets some. It copies from any node that has it. Only when every listed node
 * answers that it has none does one of them found a cluster, so the loss of a disk never founds a second.
 */
final class Bootstrap {
    private static final Logger LOG = LoggerFactory.getLogger(Bootstrap.class);
    private static final int RETRY_MILLIS = 100;

    private final ClusterOptions options;
    private final LocalBroker broker;
    private final NodeFolder folder;
    private final LocalNode local;
    private final PeerMonitor peers;
    private final SnapshotInstaller installer;

    Bootstrap(
            ClusterOptions options,
            LocalBroker broker,
            NodeFolder folder,
            LocalNode local,
            PeerMonitor peers,
            SnapshotInstaller installer) {
        this.options = options;
        this.broker = broker;
        this.folder = folder;
        this.local = local;
        this.peers = peers;
        this.installer = installer;
    }

    /** Returns once the node has a snapshot point, or is closing. */
    void run() throws IOException, InterruptedException {
        LogPosition seed = folder.holdsStore() ? broker.recoverSingleNode() : null;
        LOG.info("Looking for a cluster; a new one is founded once all of its nodes are up");
        while (folder.snapshotPoint() == null && !local.isClosing()) {
            Optional<PeerMonitor.Reply> source = peers.source();
            if (seed != null) {
                refuseRivals();
            }
            if (seed == null && source.isPresent()) {
                local.setState(NodeState.COPYING);
                installer.copyFrom(source.get().member(), null);
            } else {
                local.setState(seed == null ? NodeState.EMPTY : NodeState.SEED);
                foundIfFirst(seed);
            }
            local.await(folder.snapshotPoint() == null ? RETRY_MILLIS : 0);
        }
    }

    private void refuseRivals() throws ClusterException {
        Optional<PeerMonitor.Reply> rival = peers.answers()
                .filter(reply ->
                        reply.report().clusterId() != 0 || reply.report().state() == NodeState.SEED)
                .findAny();
        if (rival.isPresent()) {
            throw new ClusterException(rival.get().member() + " has data too, and only one node's can found a cluster;"
                    + " empty the data folder that is not wanted, and leave out --cluster-seed there");
        }
    }

    private void foundIfFirst(@Nullable LogPosition seed) throws IOException {
        List<Voter> voters = new ArrayList<>();
        for (Member member : options.members()) {
            NodeReport report = member.equals(options.self()) ? local.report() : peers.reportOf(member.name());
            if (report == null || (report.state() != NodeState.EMPTY && !member.equals(options.self()))) {
                return;
            }
            if (seed == null && member.name().compareTo(options.self().name()) < 0) {
                return;
            }
            voters.add(new Voter(report.voterId(), member.address()));
        }
        long clusterId = seed == null ? new SecureRandom().nextLong(1, Long.MAX_VALUE) : folder.storeId();
        folder.setSnapshotPoint(SnapshotPoint.founding(clusterId, seed == null ? LogPosition.START : seed, voters));
        LOG.info("Founded a cluster of {}", voters.stream().map(Voter::name).toList());
    }
}
