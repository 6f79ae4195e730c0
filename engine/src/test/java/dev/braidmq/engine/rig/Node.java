package dev.braidmq.engine.rig;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.EngineOptions;
import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.group.GroupTopics;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.runtime.Environment;
import dev.braidmq.engine.runtime.ExtraFeature;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.runtime.TimeSource;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.undeliverable.UndeliverableLimits;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.Disk;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One life of a broker's process: the real engine and store, on a {@link Scheduler} and a clock that a test moves. */
public final class Node {
    /** The time at which tests begin, in 2030. */
    public static final long START_MILLIS = 1_900_000_000_000L;

    public static final long KEYSPACE_BYTES = 8 << 20;

    /** So wide that no jump of the clock drops anything. */
    public static final GroupTopics GROUP_TOPICS = new GroupTopics("%RETRY%", "%DLQ%");

    private static final UndeliverableLimits UNDELIVERABLE_LIMITS = new UndeliverableLimits(1L << 50, 1L << 30);

    /** What the tests vary of {@link EngineOptions}. */
    public record Options(
            StoreOptions store,
            int partBytes,
            AccessOptions access,
            List<Supplier<ExtraFeature>> extras,
            HeapPlan heap,
            long keyCacheBytes) {
        public Options(StoreOptions store, int partBytes, AccessOptions access, List<Supplier<ExtraFeature>> extras) {
            this(store, partBytes, access, extras, HeapPlan.of(1L << 30), KEYSPACE_BYTES);
        }

        public Options(StoreOptions store, int partBytes, AccessOptions access) {
            this(store, partBytes, access, List.of());
        }

        public Options withHeap(HeapPlan plan) {
            return new Options(store, partBytes, access, extras, plan, keyCacheBytes);
        }

        public Options withKeyCache(long bytes) {
            return new Options(store, partBytes, access, extras, heap, bytes);
        }

        /** Guest is named as the default user, so that a folder which has lost its users gets it again. */
        public Options(StoreOptions store, int partBytes, boolean allowAnonymous) {
            this(
                    store,
                    partBytes,
                    new AccessOptions(
                            allowAnonymous ? AnonymousAccess.ANYWHERE : AnonymousAccess.LOOPBACK,
                            true,
                            new AccessOptions.DefaultUser(User.GUEST, User.GUEST)));
        }
    }

    public final Scheduler scheduler;
    public final Engine engine;

    private long nowMillis;
    private long uptimeMillis;
    private Throwable failure;
    private Consumer<Envelope> onRouted = envelope -> {};

    /** Recovers a disk. The engine is yet to be started. */
    public Node(Disk disk, Options options, long seed, long startMillis) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        this.nowMillis = startMillis;
        this.scheduler = new Scheduler(random);
        this.engine = new Engine(
                new EngineOptions(
                        options.store,
                        // The kept folders hold messages of the real protocols, whose properties no test here reads.
                        List.of(
                                new TestDialect(envelope -> onRouted.accept(envelope)),
                                () -> 1,
                                () -> 2,
                                () -> 3,
                                KeyedMessage.DIALECT),
                        GROUP_TOPICS,
                        options.access,
                        0,
                        options.partBytes,
                        options.keyCacheBytes,
                        options.heap,
                        UNDELIVERABLE_LIMITS,
                        options.extras),
                new Environment(
                        disk,
                        scheduler,
                        scheduler.sync,
                        scheduler.reads,
                        scheduler.maintenance,
                        scheduler.passwords,
                        new Time(),
                        random),
                new Engine.Listener() {
                    @Override
                    public void progressed() {}

                    @Override
                    public void failed(Throwable cause) {
                        failure = cause;
                    }
                });
    }

    public long nowMillis() {
        return nowMillis;
    }

    public long uptimeMillis() {
        return uptimeMillis;
    }

    /** Returns why the engine gave up, or null. */
    public Throwable failure() {
        return failure;
    }

    /** Sets who hears of each message whose headers an exchange looks at, at the moment that it does. */
    public void onRouted(Consumer<Envelope> listener) {
        onRouted = listener;
    }

    public Session openSession() {
        return engine.openSession(engine.logins().application(), "/", reason -> {});
    }

    /** Moves both clocks ahead at once. The engine's thread notices at its next tick. */
    public void jump(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("only the wall clock can go back");
        }
        nowMillis += millis;
        uptimeMillis += millis;
    }

    /** Sets the wall clock ahead or back, while no time passes. */
    public void stepClock(long millis) {
        nowMillis += millis;
    }

    /** Lets time pass in which no thread gets to run. */
    public void pause(long millis) {
        for (long end = uptimeMillis + millis; uptimeMillis < end; ) {
            jump(scheduler.advance(end - uptimeMillis));
        }
    }

    /** Lets time pass in which every thread keeps up. */
    public void run(long millis) {
        scheduler.runUntilIdle();
        for (long end = uptimeMillis + millis; uptimeMillis < end; ) {
            jump(scheduler.advance(end - uptimeMillis));
            scheduler.runUntilIdle();
        }
    }

    /** Stops as the server does, and returns whether all went well. */
    public boolean stop() {
        CompletableFuture<Void> stopped = engine.stop();
        scheduler.runUntilIdle();
        if (!stopped.isDone() && failure == null) {
            throw new AssertionError("the engine neither stops nor fails");
        }
        return failure == null;
    }

    private final class Time implements TimeSource {
        @Override
        public Instant instant() {
            return Instant.ofEpochMilli(nowMillis);
        }

        @Override
        public long uptimeNanos() {
            return uptimeMillis * 1_000_000;
        }
    }
}
