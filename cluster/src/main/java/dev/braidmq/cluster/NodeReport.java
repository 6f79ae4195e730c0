package dev.braidmq.cluster;

import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.cluster.raft.Voter;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/**
 * What a node tells any other that asks. Its fields are written in this order.
 *
 * @param clusterId 0 until it has a cluster's data
 */
@SuppressWarnings("EnumOrdinal")
record NodeReport(String voterId, long clusterId, NodeState state, long term, LogProgress progress) {
    static NodeReport decode(byte[] bytes) {
        FieldReader in = WireFields.readerOf(bytes);
        return new NodeReport(
                WireFields.read(in),
                in.number(),
                NodeState.values()[in.integer()],
                in.number(),
                new LogProgress(in.number(), in.number(), (int) in.number(), in.flag()));
    }

    byte[] encode() {
        FieldWriter out = WireFields.write(new FieldWriter(), voterId).number(clusterId);
        out.number(state.ordinal()).number(term);
        out.number(progress.index()).number(progress.address()).number(progress.checksum());
        return WireFields.bytesOf(out.flag(progress.isLowOnSpace()));
    }

    String name() {
        return Voter.nameOf(voterId);
    }
}
