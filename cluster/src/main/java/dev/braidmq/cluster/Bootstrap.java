package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.disk.Disk;
import dev.braidmq.store.format.Folder;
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

    private final Node node;
    private final Disk disk;
    private final ClusterOptions options;

    Bootstrap(Node node, Disk disk) {
        this.node = node;
        this.disk = disk;
        this.options = node.options;
    }

    /** Returns once the node has a mark, or is closing. */
    void run() throws IOException, InterruptedException {
        LogPosition seed = Folder.holdsData(disk) ? node.host.recoverSingleNode() : null;
        LOG.info("Looking for a cluster; a new one is founded once all of its nodes are up");
        while (node.folder.snapshotPoint() == null && !node.isClosing()) {
            Optional<PeerMonitor.Reply> source = node.peers.source();
            if (seed != null) {
                refuseRivals();
            }
            if (seed == null && source.isPresent()) {
                node.setState(NodeState.COPYING);
                node.installer.copyFrom(source.get().member(), null);
            } else {
                node.setState(seed == null ? NodeState.EMPTY : NodeState.SEED);
                foundIfFirst(seed);
            }
            node.await(node.folder.snapshotPoint() == null ? RETRY_MILLIS : 0);
        }
    }

    private void refuseRivals() throws ClusterException {
        Optional<PeerMonitor.Reply> rival = node.peers
                .answers()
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
            NodeReport report = member.equals(options.self()) ? node.report() : node.peers.reportOf(member.name());
            if (report == null || (report.state() != NodeState.EMPTY && !member.equals(options.self()))) {
                return;
            }
            if (seed == null && member.name().compareTo(options.self().name()) < 0) {
                return;
            }
            voters.add(new Voter(report.voterId(), member.address()));
        }
        long clusterId = seed == null
                ? new SecureRandom().nextLong(1, Long.MAX_VALUE)
                : Folder.open(disk).id();
        node.folder.setSnapshotPoint(
                SnapshotPoint.founding(clusterId, seed == null ? LogPosition.START : seed, voters));
        LOG.info("Founded a cluster of {}", voters.stream().map(Voter::name).toList());
    }
}
