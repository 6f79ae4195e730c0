package dev.braidmq.fuzz;

import dev.braidmq.amqp.AmqpDialect;
import dev.braidmq.amqp10.message.Amqp10Dialect;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.EngineOptions;
import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.runtime.Environment;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.runtime.TimeSource;
import dev.braidmq.engine.undeliverable.UndeliverableLimits;
import dev.braidmq.net.CommitLog;
import dev.braidmq.nsq.NsqDialect;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.Disk;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A small engine with all its work on one executor, and a clock that moves only when told to. */
final class EngineRig implements EngineLoop, Engine.Listener, CommitLog {
    static final int PART_BYTES = 512;
    private static final int KEYSPACE_BYTES = 1 << 20;
    private static final int TAIL_ENTRIES = 8;
    private static final long LEASE_TIMEOUT_MILLIS = 60_000;

    private record Alarm(long dueMillis, Runnable task) {}

    final Engine engine;
    final CompletableFuture<Throwable> failure = new CompletableFuture<>();
    Runnable onProgress = () -> {};

    private final Executor executor;
    private final List<Alarm> alarms = new ArrayList<>();
    private final List<Runnable> stalledSyncs = new ArrayList<>();
    private boolean stalled;
    private long nowMillis = 1_800_000_000_000L;

    EngineRig(Disk disk, int segmentBytes, Executor executor) throws IOException {
        this.executor = executor;
        Random random = new Random(1);
        EngineOptions options = new EngineOptions(
                new StoreOptions(true, 0, segmentBytes, TAIL_ENTRIES),
                List.of(new AmqpDialect(), new Amqp10Dialect(), new NsqDialect(), new RocketMqDialect(4 * PART_BYTES)),
                OwnTopics.NAMES,
                new AccessOptions(AnonymousAccess.LOOPBACK_UNTIL_SECURED, true, null),
                LEASE_TIMEOUT_MILLIS,
                PART_BYTES,
                KEYSPACE_BYTES,
                HeapPlan.ofThisJvm(false),
                new UndeliverableLimits(LEASE_TIMEOUT_MILLIS, KEYSPACE_BYTES),
                List.of());
        this.engine = new Engine(
                options,
                new Environment(
                        disk,
                        this,
                        this::sync,
                        this,
                        this,
                        this,
                        TimeSource.of(() -> Instant.ofEpochMilli(nowMillis)),
                        random),
                this);
    }

    /** Moves the clock in one jump, which the store counts as one tick. */
    void advance(long millis) {
        nowMillis += millis;
        List<Alarm> due =
                alarms.stream().filter(alarm -> alarm.dueMillis <= nowMillis).toList();
        alarms.removeAll(due);
        due.forEach(alarm -> execute(alarm.task));
    }

    /** Makes the disk hang, or lets it go on. */
    void setStalled(boolean value) {
        stalled = value;
        List<Runnable> waiting = List.copyOf(stalledSyncs);
        stalledSyncs.clear();
        waiting.forEach(this::sync);
    }

    private void sync(Runnable task) {
        if (stalled) {
            stalledSyncs.add(task);
        } else {
            execute(task);
        }
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        if (delayMillis == 0) {
            execute(task);
        } else {
            alarms.add(new Alarm(nowMillis + delayMillis, task));
        }
    }

    @Override
    public void progressed() {
        onProgress.run();
    }

    @Override
    public void failed(Throwable cause) {
        failure.complete(cause);
    }

    @Override
    public long flush() {
        return engine.flush();
    }

    @Override
    public long committedAddress() {
        return engine.committedAddress();
    }

    @Override
    public void abandon(Error cause) {
        engine.abandon(cause);
    }
}
