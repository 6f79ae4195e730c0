package dev.braidmq.server;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.cluster.Cluster;
import dev.braidmq.cluster.ClusterStatus;
import dev.braidmq.store.format.FormatRange;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shows the cluster to the HTTP port, which does not see that module. */
record ClusterAdapter(Supplier<Cluster> cluster) implements ClusterControl {
    @Override
    public View view() {
        ClusterStatus status = cluster.get().status();
        List<ClusterControl.Member> members = status.members().stream()
                .map(row -> new ClusterControl.Member(
                        row.name(),
                        row.address(),
                        row.state(),
                        row.voting(),
                        row.logAddress(),
                        row.logChecksum(),
                        row.lagBytes(),
                        row.isLowOnSpace(),
                        releaseOf(row)))
                .toList();
        return new View(
                status.node(), status.clusterId(), status.leader(), status.term(), status.formatLevel(), members);
    }

    @Override
    public boolean canServe() {
        return cluster.get().canServe();
    }

    @Override
    public boolean isCaughtUp() {
        return cluster.get().isCaughtUp();
    }

    @Override
    public CompletableFuture<byte[]> figuresOf(String name) {
        return cluster.get().figuresOf(name);
    }

    @Override
    public CompletableFuture<Void> add(String name, String address) {
        return explained(cluster.get().add(name, address));
    }

    @Override
    public CompletableFuture<Void> remove(String name) {
        return explained(cluster.get().remove(name));
    }

    @Override
    public String transferLeader(@Nullable String name) {
        try {
            return cluster.get().transferLeader(name);
        } catch (IOException e) {
            throw conflict(e);
        }
    }

    private static ClusterControl.@Nullable Release releaseOf(ClusterStatus.Row row) {
        String version = row.version();
        FormatRange formats = row.formats();
        return version == null || formats == null
                ? null
                : new ClusterControl.Release(version, formats.oldest(), formats.newest());
    }

    private static CompletableFuture<Void> explained(CompletableFuture<Void> change) {
        return change.exceptionallyCompose(failure ->
                CompletableFuture.failedFuture(failure instanceof IOException known ? conflict(known) : failure));
    }

    private static Failure conflict(IOException cause) {
        return new Failure(409, String.valueOf(cause.getMessage()));
    }
}
