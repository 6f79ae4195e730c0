package dev.braidmq.cluster;

import dev.braidmq.cluster.link.Member;
import dev.braidmq.cluster.link.Rpc;
import dev.braidmq.cluster.link.RpcClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Asks other nodes for their {@link LocalBroker#figures}. Those who ask while a call is under way share its answer, so
 * each node has one call at a time. Any thread may call it.
 */
final class PeerFigures {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final PeerMonitor peers;
    private final Executor threads;
    private final Map<String, CompletableFuture<byte[]>> calls = new HashMap<>();

    PeerFigures(PeerMonitor peers, Executor threads) {
        this.peers = peers;
        this.threads = threads;
    }

    synchronized CompletableFuture<byte[]> of(String name) {
        calls.values().removeIf(CompletableFuture::isDone);
        return peers.answers()
                .map(PeerMonitor.Reply::member)
                .filter(member -> member.name().equals(name))
                .findAny()
                .map(member -> calls.computeIfAbsent(
                        name, absent -> CompletableFuture.supplyAsync(() -> ask(member), threads)))
                .orElseGet(() -> CompletableFuture.failedFuture(new IOException(name + " does not answer")));
    }

    private byte[] ask(Member member) {
        try (RpcClient client = peers.clientOf(member)) {
            return client.call(Rpc.FIGURES, new byte[0], TIMEOUT);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
