package dev.braidmq.server;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.amqp.AmqpDialect;
import dev.braidmq.amqp.AmqpPropertyTable;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.EngineLoop;
import dev.braidmq.engine.EngineOptions;
import dev.braidmq.engine.Environment;
import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.nsq.NsqDialect;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import dev.braidmq.server.config.Settings;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.Disk;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Makes engines as the settings say: one for a single node, and a new one each time that a cluster's node stops leading. */
final class Engines {
    private final Settings settings;
    private final InstantSource clock;
    private final long startedMillis;
    private final SecureRandom random = new SecureRandom();

    Engines(Settings settings, InstantSource clock) {
        this.settings = settings;
        this.clock = clock;
        this.startedMillis = clock.millis();
    }

    /** Recovers the data folder. It blocks. */
    Engine open(Disk disk, boolean replicated, EngineLoop loop, Workers workers, Engine.Listener listener)
            throws IOException {
        StoreOptions store = StoreOptions.of(settings.syncEachCommit(), settings.diskFreeMinBytes());
        EngineOptions options = new EngineOptions(
                replicated ? store.asReplica() : store,
                List.of(new AmqpDialect(), new NsqDialect(), new RocketMqDialect(settings.maxMessageBytes())),
                access(),
                settings.consumerTimeout().toMillis(),
                EngineOptions.DEFAULT_PART_BYTES,
                settings.redisMaxMemoryBytes(),
                new EngineOptions.UndeliverableLimits(
                        settings.undeliverableMaxAge().toMillis(), settings.undeliverableMaxBytes()));
        Environment environment = new Environment(
                disk,
                loop,
                workers.single("sync"),
                workers.single("reads"),
                workers.single("maintenance"),
                workers.single("passwords"),
                clock,
                random);
        return new Engine(options, environment, listener);
    }

    /** Returns what the HTTP port needs of an engine. */
    AdminContext hostOf(
            Broker.Inside inside,
            Workers workers,
            Supplier<Map<String, InetSocketAddress>> addresses,
            BooleanSupplier isReady) {
        return new AdminContext(
                inside.engine(),
                inside.gate(),
                inside.loop(),
                workers.single("admin"),
                new AmqpPropertyTable(),
                addresses,
                isReady,
                settings.maxMessageBytes(),
                startedMillis);
    }

    private AccessOptions access() {
        String name = settings.defaultUser();
        String password = settings.defaultPass();
        return new AccessOptions(
                settings.anonymousAccess(),
                settings.bind().isLoopbackAddress() || settings.bind().isAnyLocalAddress(),
                name == null || password == null ? null : new AccessOptions.DefaultUser(name, password));
    }
}
