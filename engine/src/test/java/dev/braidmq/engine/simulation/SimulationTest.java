package dev.braidmq.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.simulation.world.Coverage;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the {@link Simulation}. The properties {@code simulation.seeds} and {@code simulation.first} choose how many
 * seeds and from which; {@code simulation.seed} runs one, and {@code simulation.events} sets how many of its last
 * events a failure prints. {@code damage.seeds} and {@code damage.seed} do so for the {@link DamageSimulation}.
 */
class SimulationTest {
    private static final int DEFAULT_SEEDS = 100;

    /** So many reach even the rarest things. */
    private static final int LONG_RUN_SEEDS = 300;

    private static final int DEFAULT_DAMAGE_SEEDS = 100;

    @Test
    void keepsItsPromisesThroughEveryFault() {
        Long only = Long.getLong("simulation.seed");
        long first = only != null ? only : Long.getLong("simulation.first", 0);
        long count = only != null ? 1 : Long.getLong("simulation.seeds", DEFAULT_SEEDS);
        Coverage coverage = new Coverage();

        for (long seed = first; seed < first + count; seed++) {
            new Simulation(seed, coverage).run();
        }

        if (count >= DEFAULT_SEEDS) {
            assertThat(coverage.counts())
                    .containsKeys("RENAME .seg", "RENAME .idx", "RENAME .ckp", "RENAME .pack", "RENAME .free")
                    .containsKeys("DELETE .seg", "DELETE .idx", "DELETE .ckp", "DELETE .pack", "DELETE .free")
                    .containsKeys("READ .seg", "READ .idx", "READ .pack", "interleaving at I/O")
                    .containsKeys("commit on the engine thread")
                    .containsKeys("HALT at .seg", "HALT at .idx", "HALT at .ckp", "HALT at .pack")
                    .containsKeys("HALT in recovery", "ERROR in recovery", "FAILED_SYNC in recovery")
                    .containsKeys("FAILED_SYNC at .seg", "stalled", "clean stop")
                    .containsKeys("REJECTED", "EXPIRED", "MAXLEN", "body in parts", "amended")
                    .containsKeys("Purged", "Deleted", "Committed", "Fired", "Read", "CameToRest")
                    .containsKeys("BatchPublished", "batch kept", "Finished", "GivenBack", "TimedOut", "Left")
                    .containsKeys("KeysEdited", "keys not loaded", "blocking read")
                    .containsKeys("page read at once", "pages spilled", "DELETE .pgs", "HALT at .pgs")
                    .containsKeys("Widened", "OffsetCommitted", "OffsetsReset", "Retried", "read waits for the disk")
                    .containsKeys("HalfSent", "HalfChecked", "HalfResolved", "GroupDeleted", "PartitionsDeleted")
                    .containsKeys("OffsetsDeleted", "widened under a sender", "spread")
                    .containsKeys("Entered", "Emerged")
                    .containsKeys("Arrived", "undeliverable redriven")
                    .containsKeys("clock set back", "clock set ahead", "delays purged", "delays peeked at")
                    .containsKeys("no memory for a planned queue", "no memory for a binding", "no memory for a link")
                    .containsKeys(
                            "Leased", "Buried", "FilteredOut", "InvisibilityChanged", "PulledInstead", "LeasesReset")
                    .containsKeys("receipt DONE", "receipt STALE", "recall RECALLED", "recall TOO_LATE")
                    .containsKeys("TopicOrdered", "ChannelOrdered")
                    .containsKeys("HandedOut", "CameBack", "Cleared", "GotNothing", "Rested", "timeout with keys")
                    .containsKeys(
                            "repeat dropped", "keyed policy set", "keyed message REJECTED", "keyed message EXPIRED");
        }
        if (count >= LONG_RUN_SEEDS) {
            assertThat(coverage.counts())
                    .containsKeys("HALT at .free", "ERROR at .seg", "FULL_DISK at .seg", "DELIVERY_LIMIT")
                    .containsKeys("widening refused", "Replayed", "deletion while dead letters wait")
                    .containsKeys("keyed policy deleted", "keyed message MAXLEN");
        }
    }

    @Test
    void losesOnlyWhatIsDamagedAndGivenUp() {
        Long only = Long.getLong("damage.seed");
        long count = only != null ? 1 : Long.getLong("damage.seeds", DEFAULT_DAMAGE_SEEDS);
        Coverage coverage = new Coverage();

        for (long seed = only != null ? only : 0, end = seed + count; seed < end; seed++) {
            long own = seed;
            Throwable e = Watchdog.failureOf(() -> new DamageSimulation(own, coverage).run(), Watchdog.LIMIT);
            if (e != null) {
                throw new AssertionError("seed " + seed + " fails: " + e + "\nrepeat it with -Ddamage.seed=" + seed, e);
            }
        }

        if (count >= DEFAULT_DAMAGE_SEEDS) {
            assertThat(coverage.counts())
                    .containsKeys(
                            "MESSAGE", "VALUE", "CHUNK", "INDEX_PAGE", "list 'list'", "stream 'stream'", "hash 'hash'")
                    .containsKeys("queue 'source'", "partition 0 of topic 'topic'", "the delayed messages")
                    .containsKeys("the delays of exchange 'DELAYED'", "the pending dead letters of queue 'brief'");
        }
    }

    @Test
    void repeatsASeedExactly() {
        Coverage first = new Coverage();
        Coverage second = new Coverage();

        new Simulation(7, first).run();
        new Simulation(7, second).run();

        assertThat(second.counts()).isEqualTo(first.counts());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void failsASeedThatNeverRests(boolean spins) {
        AtomicBoolean givenUp = new AtomicBoolean();
        Simulation simulation = new Simulation(7, new Coverage());
        simulation.disk().setHook((step, name) -> {
            while (!givenUp.get()) {
                LockSupport.parkNanos(spins ? 0 : 50_000_000);
            }
            throw new IllegalStateException("the test is over");
        });

        try {
            assertThatThrownBy(() -> simulation.run(Duration.ofMillis(100)))
                    .hasMessageContainingAll("never comes to rest", "-Dsimulation.seed=7");
        } finally {
            givenUp.set(true);
        }
    }

    @ParameterizedTest(name = "of {0}")
    @CsvSource({
        "the log, .*\\.seg",
        "checkpoints, .*\\.ckp.*",
        "index files, .*\\.idx.*",
        "packs, .*\\.pack.*",
        "the folder, ''"
    })
    void failsWhenTheSyncIsRemoved(String what, String namePattern) {
        assertThatThrownBy(() -> {
                    for (long seed = 0; seed < 100; seed++) {
                        Simulation simulation = new Simulation(seed, new Coverage());
                        simulation.disk().ignoreSyncs(name -> name.matches(namePattern));
                        simulation.run();
                    }
                })
                .hasMessageContaining("-Dsimulation.seed=");
    }
}
