package dev.braidmq.cluster;

import dev.braidmq.cluster.link.LinkTls;
import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.format.FormatRange;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a node takes part.
 *
 * @param members the nodes to look for, this one among them; their addresses beat those that the cluster remembers
 * @param version that of this release, as operators are shown it
 * @param formats those that this release supports
 * @param isSeed whether the data of a single node in the folder is to found the cluster
 * @param keptLogBytes how far behind a member may fall before it needs a copy
 * @param freeMinBytes the watermark, of which half must be free for the node to take entries
 * @param distrustsLoopback whether this node's settings give clients on loopback no rights of their own
 * @param tls is null if the node has no certificate
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record ClusterOptions(
        Member self,
        List<Member> members,
        byte[] secret,
        String version,
        FormatRange formats,
        Path dataDir,
        boolean isSeed,
        long keptLogBytes,
        long freeMinBytes,
        int maxLinks,
        boolean distrustsLoopback,
        @Nullable LinkTls tls) {

    /** Returns where this node reaches a member. */
    Member memberOf(Voter voter) {
        return members.stream()
                .filter(member -> member.name().equals(voter.name()))
                .findAny()
                .orElseGet(voter::member);
    }

    long neededFreeBytes() {
        return Math.max(freeMinBytes / 2, 32 << 20);
    }
}
