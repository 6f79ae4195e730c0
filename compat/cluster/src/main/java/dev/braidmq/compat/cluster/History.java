package dev.braidmq.compat.cluster;

import dev.braidmq.compat.cluster.Operation.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Everything that the clients did, on one clock. Thread-safe. */
final class History {
    private record Lane(Kind kind, Protocol protocol, String node) {}

    private final long originNanos = System.nanoTime();
    private final List<Operation> operations = new ArrayList<>();
    private final List<Isolation> isolations = new ArrayList<>();
    private final Map<Lane, Long> lastAnsweredStarts = new HashMap<>();
    private final Set<String> acknowledged = new HashSet<>();
    private final Set<String> received = new HashSet<>();

    long nowNanos() {
        return System.nanoTime() - originNanos;
    }

    /**
     * Does an operation and records it, whether or not it throws.
     *
     * @param meant its value if there is no answer
     */
    void attempt(Kind kind, Protocol protocol, String node, String meant, Callable<String> call) throws Exception {
        long startNanos = nowNanos();
        String value = meant;
        boolean answered = false;
        try {
            value = call.call();
            answered = true;
        } finally {
            add(new Operation(kind, protocol, node, value, startNanos, nowNanos(), answered));
        }
    }

    void received(Protocol protocol, String name) {
        long now = nowNanos();
        add(new Operation(Kind.RECEIVE, protocol, Operation.ANY_NODE, name, now, now, true));
    }

    void leased(String name, long subscribedNanos) {
        add(new Operation(Kind.LEASE, Protocol.KEYED, Operation.ANY_NODE, name, subscribedNanos, nowNanos(), true));
    }

    synchronized void isolated(String node, long sinceNanos) {
        isolations.add(new Isolation(node, sinceNanos, nowNanos()));
    }

    /** Whether a node has answered an operation that began after a time. */
    synchronized boolean answeredSince(Kind kind, Protocol protocol, String node, long nanos) {
        return lastAnsweredStarts.getOrDefault(new Lane(kind, protocol, node), -1L) > nanos;
    }

    synchronized boolean isAllDelivered() {
        return received.containsAll(acknowledged);
    }

    synchronized List<Operation> operations() {
        return List.copyOf(operations);
    }

    synchronized List<Isolation> isolations() {
        return List.copyOf(isolations);
    }

    synchronized void writeTo(Path file) throws IOException {
        Files.write(
                file,
                Stream.concat(isolations.stream(), operations.stream())
                        .map(Object::toString)
                        .toList());
    }

    private synchronized void add(Operation operation) {
        operations.add(operation);
        if (!operation.answered()) {
            return;
        }
        Lane lane = new Lane(operation.kind(), operation.protocol(), operation.node());
        lastAnsweredStarts.merge(lane, operation.startNanos(), Math::max);
        if (operation.kind() == Kind.RECEIVE) {
            received.add(operation.value());
        } else if (operation.kind() == Kind.SEND && operation.protocol() != Protocol.REDIS) {
            acknowledged.add(operation.value());
        }
    }
}
