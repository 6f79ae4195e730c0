package dev.braidmq.broker;

import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.protocol.EngineSetup;
import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.EngineOptions;
import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.runtime.Environment;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.runtime.TimeSource;
import dev.braidmq.engine.undeliverable.UndeliverableLimits;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.Disk;
import java.io.IOException;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes engines as the settings say: one for a single node, and a new one each time that a cluster's node stops leading. */
public final class Engines {
    private static final Logger LOG = LoggerFactory.getLogger(Engines.class);

    private final Protocols protocols;
    private final Settings settings;
    private final TimeSource clock;
    private final Release release;

    private final Token.@Nullable Verifier tokens;
    private final SecureRandom random = new SecureRandom();

    public Engines(
            Protocols protocols,
            Settings settings,
            TimeSource clock,
            Release release,
            Token.@Nullable Verifier tokens) {
        this.tokens = tokens;
        this.release = release;
        this.protocols = protocols;
        this.settings = settings;
        this.clock = clock;
    }

    public Release release() {
        return release;
    }

    /** Recovers the data folder. It blocks. */
    public Engine open(Disk disk, boolean replicated, EngineLoop loop, Workers workers, Engine.Listener listener)
            throws IOException {
        StoreOptions store = StoreOptions.of(settings.syncEachCommit(), settings.diskFreeMinBytes())
                .withFormats(release.formats());
        EngineSetup setup = new EngineSetup();
        protocols.all().forEach(protocol -> protocol.configure(setup, settings));
        EngineOptions options = new EngineOptions(
                replicated ? store.asReplica() : store,
                setup.dialects(),
                setup.groupTopics(),
                access(),
                settings.consumerTimeout().toMillis(),
                EngineOptions.DEFAULT_PART_BYTES,
                setup.keyspaceBytes(),
                heapPlan(replicated),
                new UndeliverableLimits(settings.undeliverableMaxAge().toMillis(), settings.undeliverableMaxBytes()),
                release.extras());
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

    private HeapPlan heapPlan(boolean replicated) {
        HeapPlan plan = HeapPlan.ofThisJvm(replicated);
        Long wantedBytes = settings.memoryBudgetBytes();
        if (wantedBytes != null && wantedBytes > plan.budgetBytes()) {
            LOG.warn(
                    "The heap allows a memory budget of only {} MiB; raise -Xmx, or leave out memory-budget",
                    plan.budgetBytes() >> 20);
        }
        return wantedBytes == null ? plan : plan.limitedTo(wantedBytes);
    }

    private AccessOptions access() {
        String name = settings.defaultUser();
        String password = settings.defaultPass();
        return new AccessOptions(
                settings.anonymousAccess(),
                settings.bind().isLoopbackAddress() || settings.bind().isAnyLocalAddress(),
                name == null || password == null ? null : new AccessOptions.DefaultUser(name, password),
                tokens);
    }
}
