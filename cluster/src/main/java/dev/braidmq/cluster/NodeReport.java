package dev.braidmq.cluster;

import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FormatRange;
import java.io.IOException;

/**
 * What a node tells any other that asks. Its fields are written in this order, and a later release may add to the end.
 *
 * @param clusterId 0 until it has a cluster's data
 * @param version that of its release
 * @param formats those that its release supports
 */
record NodeReport(
        String voterId,
        long clusterId,
        NodeState state,
        long term,
        LogProgress progress,
        String version,
        FormatRange formats,
        RouteAddress routeAddress) {
    static NodeReport decode(byte[] bytes) throws IOException {
        FieldReader in = WireFields.readerOf(bytes);
        try {
            return new NodeReport(
                    WireFields.read(in),
                    in.number(),
                    NodeState.of(in.number()),
                    in.number(),
                    new LogProgress(in.number(), in.number(), (int) in.number(), in.flag()),
                    WireFields.read(in),
                    new FormatRange(in.integer(), in.integer()),
                    RouteAddress.read(in));
        } catch (IllegalArgumentException e) {
            throw new IOException("its report is malformed", e);
        }
    }

    byte[] encode() {
        FieldWriter out = WireFields.write(new FieldWriter(), voterId).number(clusterId);
        out.number(state.code).number(term);
        out.number(progress.index()).number(progress.address()).number(progress.checksum());
        WireFields.write(out.flag(progress.isLowOnSpace()), version);
        out.number(formats.oldest()).number(formats.newest());
        return WireFields.bytesOf(routeAddress.write(out));
    }

    String name() {
        return Voter.nameOf(voterId);
    }
}
