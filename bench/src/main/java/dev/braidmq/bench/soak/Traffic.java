package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.Report;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** All that one protocol's clients do during the run, and the account of it. */
final class Traffic {
    private static final Duration DEATH_PERIOD = Duration.ofSeconds(7);
    private static final Duration VISIT_PERIOD = Duration.ofMillis(500);
    /** Out of step with the floods, so that each protocol's meet its slow consumer both working and stalled. */
    private static final long STALL_NANOS = Duration.ofSeconds(11).toNanos();

    private static final int FLOOD_BATCH_MESSAGES = 1000;

    private final Protocol protocol;
    private final Ledger ledger;
    private final Protocol.Sender flooder;
    private final Meter meter = new Meter();
    private final AtomicLong visits = new AtomicLong();
    private final AtomicLong slowDeliveries = new AtomicLong();
    private final long startNanos = System.nanoTime();

    Traffic(Protocol protocol, Ledger ledger) throws Exception {
        this.protocol = protocol;
        this.ledger = ledger;
        flooder = protocol.sender(tookNanos -> ledger.acknowledge());
    }

    String name() {
        return protocol.name();
    }

    Meter meter() {
        return meter;
    }

    Ledger.Balance balance() {
        return ledger.balance();
    }

    void start(ClientThreads threads, int messagesPerSecond) throws Exception {
        threads.start(name() + "'s healthy consumer", () -> protocol.consume("healthy", this::takeAtOnce));
        threads.start(name() + "'s slow consumer", () -> protocol.consume("slow", this::takeSlowly));
        Pacer pacer = new Pacer(protocol.sender(this::acknowledged), ledger, messagesPerSecond);
        threads.repeat(name() + "'s publisher", Duration.ZERO, Pacer.TICK, pacer::tick);
        threads.repeat(
                name() + "'s dying consumer", DEATH_PERIOD, DEATH_PERIOD, () -> protocol.takeAndDie(ledger::abandon));
        threads.repeat(
                name() + "'s visitor", VISIT_PERIOD, VISIT_PERIOD, () -> protocol.visit(visits.incrementAndGet()));
    }

    /** Publishes as fast as the broker lets it, beside the steady publisher, and returns how many messages. */
    int flood(int maxMessages, long untilNanos) throws Exception {
        int sent = 0;
        while (sent < maxMessages && System.nanoTime() < untilNanos) {
            int count = Math.min(FLOOD_BATCH_MESSAGES, maxMessages - sent);
            flooder.send(Stream.generate(ledger::issue).limit(count).toList(), System.nanoTime());
            sent += count;
        }
        return sent;
    }

    void judge(Report report) {
        Ledger.Balance balance = balance();
        report.note(name() + ", published", (double) balance.issued(), "");
        report.exactly(name() + ", not acknowledged", balance.issued() - balance.acknowledged(), 0);
        report.exactly(name() + ", never received", balance.missing(), 0);
        report.exactly(name() + ", invented or altered", balance.corrupt(), 0);
        report.note(name() + ", duplicates", (double) balance.duplicates(), "");
        report.atLeast(name() + ", taken by the slow consumer", slowDeliveries.doubleValue(), 1, "");
        report.atLeast(name() + ", held by consumers as they died", (double) balance.abandoned(), 1, "");
        report.note(name() + ", short-lived connections", visits.doubleValue(), "");
    }

    private void acknowledged(long tookNanos) {
        ledger.acknowledge();
        meter.acknowledged(tookNanos);
    }

    private void takeAtOnce(byte[] body) {
        meter.delivered(System.nanoTime());
        ledger.receive(body);
    }

    /** Works and stalls in turn. A pause for each message would leave its RocketMQ partitions ever further behind. */
    private void takeSlowly(byte[] body) {
        for (long age = System.nanoTime() - startNanos;
                age / STALL_NANOS % 2 == 1;
                age = System.nanoTime() - startNanos) {
            LockSupport.parkNanos(STALL_NANOS - age % STALL_NANOS);
        }
        slowDeliveries.incrementAndGet();
        ledger.receive(body);
    }
}
