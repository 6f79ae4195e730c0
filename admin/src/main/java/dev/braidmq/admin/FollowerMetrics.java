package dev.braidmq.admin;

import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.cluster.ClusterMetrics;
import dev.braidmq.admin.routing.ProcessUse;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.catalog.DiskView;
import dev.braidmq.net.Tls;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The metrics of a node that does not lead: its own figures, and no queue's. */
record FollowerMetrics(ClusterControl cluster, @Nullable Tls tls, Executor loop, Executor worker) {

    /** An engine that is being rebuilt may never measure its disk. */
    private static final int DISK_TIMEOUT_SECONDS = 5;

    private record Data(Engine engine, DiskView disk) {}

    /** Answers one of {@link Metrics#PATHS}. The future completes on the engine thread. */
    CompletableFuture<Response> scrape(String path, Optional<Engine> engine) {
        StringBuilder text = new StringBuilder();
        Exposition out = new Exposition(text);
        NodeMetrics node = new NodeMetrics(out, cluster).addIdentity(path);
        if (path.equals(Metrics.DETAILED)) {
            return CompletableFuture.completedFuture(answer(text));
        }
        return CompletableFuture.supplyAsync(ProcessUse::measure, worker)
                .thenCombineAsync(
                        dataOf(engine),
                        (process, data) -> {
                            node.addProcess(process);
                            data.ifPresent(open -> node.addData(open.engine, open.disk));
                            RabbitMetrics.addFollowers(out, path.equals(Metrics.PER_OBJECT));
                            return answer(
                                    text.append(ClusterMetrics.of(cluster)).append(TlsMetrics.of(tls)));
                        },
                        loop);
    }

    /** A node whose folder is being replaced by a copy still has the rest to tell. */
    private static CompletableFuture<Optional<Data>> dataOf(Optional<Engine> engine) {
        return engine.map(open -> open.catalog()
                        .disk()
                        .thenApply(disk -> Optional.of(new Data(open, disk)))
                        .orTimeout(DISK_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                        .exceptionally(closed -> Optional.empty()))
                .orElse(CompletableFuture.completedFuture(Optional.empty()));
    }

    private static Response answer(CharSequence text) {
        return Response.bytes(Exposition.CONTENT_TYPE, text.toString().getBytes(StandardCharsets.UTF_8));
    }
}
