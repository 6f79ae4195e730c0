package dev.braidmq.admin.node;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.admin.cluster.ClusterControl;
import dev.braidmq.admin.routing.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** What is wrong with a cluster's other nodes. */
public final class PeerProblems {
    private PeerProblems() {}

    /** Adds to what the leader knows of them what only they do. The future may complete on any thread. */
    public static CompletableFuture<List<String>> of(ClusterControl cluster) {
        ClusterControl.View view = cluster.view();
        CompletableFuture<List<String>> all = completedFuture(view.problems());
        for (ClusterControl.Member member : view.members()) {
            if (member.release() != null && !member.name().equals(view.node())) {
                all = all.thenCombine(
                        ask(cluster, member.name()),
                        (earlier, more) ->
                                Stream.concat(earlier.stream(), more.stream()).toList());
            }
        }
        return all;
    }

    /** A node has no figures while it rebuilds its engine, and the view says so if it stays away. */
    private static CompletableFuture<List<String>> ask(ClusterControl cluster, String name) {
        return cluster.figuresOf(name)
                .thenApply(json -> in(name, Json.read(json, Json.MAX_TOKENS).fields()))
                .exceptionally(unanswered -> List.of());
    }

    static List<String> in(String name, JsonNode figures) {
        String subject = "the cluster's node " + name;
        List<String> problems = new ArrayList<>();
        if (figures.path(LocalNode.DAMAGE_COUNT).asInt() > 0) {
            problems.add(
                    subject + " has damaged data; start it with an empty data folder, and it will copy the leader's");
        }
        if (figures.path("mem_alarm").asBoolean()) {
            problems.add(subject + " is short of memory; its /health says what to raise");
        }
        return problems;
    }
}
