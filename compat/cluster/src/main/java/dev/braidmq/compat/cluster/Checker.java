package dev.braidmq.compat.cluster;

import static java.util.Comparator.comparingLong;
import static java.util.function.Function.identity;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.braidmq.compat.cluster.Operation.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Judges a history, and what each node held at its end. */
final class Checker {
    enum Anomaly {
        /** Acknowledged or delivered, and missing from a node. */
        LOST,
        /** Acknowledged, and never given to the consumers that ran throughout. */
        UNDELIVERED,
        /** Never sent, changed on the way, or stored more often than it may be. */
        INVENTED,
        /** Stored or delivered out of its key's order, or delivered while the one before was still out. */
        REORDERED,

        POPPED_TWICE,
        /** A value of the counter that is older than one answered before it was asked for. */
        STALE,
        ANSWERED_IN_ISOLATION,
        DIVERGED
    }

    private final List<Operation> operations;
    private final List<Holdings> nodes;
    private final Map<Anomaly, List<String>> findings = new EnumMap<>(Anomaly.class);

    private Checker(List<Operation> operations, List<Holdings> nodes) {
        this.operations = operations;
        this.nodes = nodes;
    }

    /** Returns each anomaly that occurred, with its cases. */
    static Map<Anomaly, List<String>> check(
            List<Operation> operations, List<Isolation> isolations, List<Holdings> nodes) {
        Checker checker = new Checker(operations, nodes);
        for (Protocol protocol : Protocol.values()) {
            checker.checkMessages(protocol);
        }
        checker.checkDeliveryByKey();
        nodes.forEach(checker::checkStorageByKey);
        checker.checkCounter();
        isolations.forEach(checker::checkSilence);
        nodes.forEach(node -> checker.compare(nodes.get(0), node));
        return checker.findings;
    }

    private void checkMessages(Protocol protocol) {
        Set<String> sent = all(Kind.SEND, protocol).map(Operation::value).collect(toSet());
        Set<String> acknowledged =
                answered(Kind.SEND, protocol).map(Operation::value).collect(toSet());
        Map<String, Long> received = count(answered(Kind.RECEIVE, protocol).map(Operation::value));
        received.forEach((name, times) -> {
            note(!sent.contains(name), Anomaly.INVENTED, name, "was delivered");
            note(protocol == Protocol.REDIS && times > 1, Anomaly.POPPED_TWICE, name, "was the answer to several pops");
        });
        // The answer to a pop can be lost with its connection.
        if (protocol != Protocol.REDIS) {
            acknowledged.forEach(name -> note(!received.containsKey(name), Anomaly.UNDELIVERED, name, "never came"));
        }
        for (Holdings node : nodes) {
            Map<String, Long> held = count(node.of(protocol).stream());
            held.forEach((name, copies) -> note(
                    copies > (sent.contains(name) ? protocol.maxCopies : 0),
                    Anomaly.INVENTED,
                    name,
                    "has " + copies + " copies on " + node.node()));
            sent.stream()
                    .filter(name -> acknowledged.contains(name) || received.containsKey(name))
                    .forEach(name -> note(!held.containsKey(name), Anomaly.LOST, name, "is not on " + node.node()));
        }
    }

    /**
     * A connection that has been given up may still pass on an old delivery, so not every step back is a fault. But a message
     * can go out only once the one before has been handled, and then that one is gone for any later subscriber.
     */
    private void checkDeliveryByKey() {
        Map<String, Long> handled = firstEnds(Kind.RECEIVE);
        Map<String, Long> leased = firstEnds(Kind.LEASE);
        all(Kind.LEASE, Protocol.KEYED)
                .forEach(lease -> Numbered.parse(lease.value()).ifPresent(message -> {
                    String before = message.plus(-1).name();
                    String after = message.plus(1).name();
                    note(
                            message.number() > 1 && handled.getOrDefault(before, Long.MAX_VALUE) > lease.endNanos(),
                            Anomaly.REORDERED,
                            message.name(),
                            "was delivered before " + before + " was handled");
                    note(
                            leased.getOrDefault(after, Long.MAX_VALUE) < lease.startNanos(),
                            Anomaly.REORDERED,
                            message.name(),
                            "was delivered again after " + after);
                }));
    }

    private void checkStorageByKey(Holdings node) {
        Map<String, Integer> last = new HashMap<>();
        node.of(Protocol.KEYED).stream()
                .distinct()
                .flatMap(name -> Numbered.parse(name).stream())
                .forEachOrdered(message -> note(
                        last.merge(message.key(), message.number(), Math::max) > message.number(),
                        Anomaly.REORDERED,
                        message.name(),
                        "is behind a later one on " + node.node()));
    }

    private Map<String, Long> firstEnds(Kind kind) {
        return all(kind, Protocol.KEYED).collect(toMap(Operation::value, Operation::endNanos, Math::min));
    }

    /** The counter only rises, so an answer is a floor for all that begin after it, and the attempts are a ceiling. */
    private void checkCounter() {
        List<Operation> byEnd = Stream.concat(
                        answered(Kind.INCREMENT, Protocol.REDIS), answered(Kind.READ, Protocol.REDIS))
                .sorted(comparingLong(Operation::endNanos))
                .toList();
        long[] attempts = all(Kind.INCREMENT, Protocol.REDIS)
                .mapToLong(Operation::startNanos)
                .sorted()
                .toArray();
        long floor = 0;
        int ended = 0;
        for (Operation next :
                byEnd.stream().sorted(comparingLong(Operation::startNanos)).toList()) {
            while (byEnd.get(ended).endNanos() < next.startNanos()) {
                floor = Math.max(floor, byEnd.get(ended++).number());
            }
            long least = next.kind() == Kind.INCREMENT ? floor + 1 : floor;
            note(next.number() < least, Anomaly.STALE, next, "began after an answer of " + floor);
            int found = Arrays.binarySearch(attempts, next.endNanos());
            int ceiling = found < 0 ? -found - 1 : found + 1;
            note(next.number() > ceiling, Anomaly.INVENTED, next, "followed only " + ceiling + " increments");
        }
        count(answered(Kind.INCREMENT, Protocol.REDIS).map(Operation::value))
                .forEach((value, times) -> note(times > 1, Anomaly.LOST, value, "answered several increments"));
        long greatest = byEnd.stream().mapToLong(Operation::number).max().orElse(0);
        for (Holdings node : nodes) {
            String counter = "the counter of " + node.node() + ", " + node.counter() + ",";
            note(node.counter() < greatest, Anomaly.LOST, counter, "was once " + greatest);
            note(node.counter() > attempts.length, Anomaly.INVENTED, counter, "exceeds the increments");
        }
    }

    private void checkSilence(Isolation isolation) {
        for (Operation operation : operations) {
            note(operation.answered() && isolation.covers(operation), Anomaly.ANSWERED_IN_ISOLATION, operation, "");
        }
    }

    private void compare(Holdings one, Holdings other) {
        String both = one.node() + " and " + other.node();
        note(!one.log().equals(other.log()), Anomaly.DIVERGED, both, "end at " + one.log() + " and " + other.log());
        note(one.counter() != other.counter(), Anomaly.DIVERGED, both, "differ in the counter");
        for (Protocol protocol : Protocol.values()) {
            note(!one.of(protocol).equals(other.of(protocol)), Anomaly.DIVERGED, both, "differ in " + protocol);
        }
    }

    private Stream<Operation> all(Kind kind, Protocol protocol) {
        return operations.stream().filter(operation -> operation.kind() == kind && operation.protocol() == protocol);
    }

    private Stream<Operation> answered(Kind kind, Protocol protocol) {
        return all(kind, protocol).filter(Operation::answered);
    }

    private static Map<String, Long> count(Stream<String> names) {
        return names.collect(groupingBy(identity(), counting()));
    }

    private void note(boolean occurred, Anomaly anomaly, Object subject, String detail) {
        if (occurred) {
            findings.computeIfAbsent(anomaly, unused -> new ArrayList<>()).add(subject + " " + detail);
        }
    }
}
