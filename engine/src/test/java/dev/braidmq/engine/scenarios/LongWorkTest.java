package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Vhosts;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostSettings;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Policies, imports and the deletion of a vhost take many turns when they bear on many queues, and other clients go on meanwhile. */
class LongWorkTest {
    private static final int QUEUES = 6000;
    private static final int TENANTS = 60;
    private static final Node.Options OPTIONS = TestBroker.options(0, 16 << 20, 100_000);

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), OPTIONS);

    LongWorkTest() throws IOException {}

    @Test
    void aPolicyIsAnsweredOnceItIsInForceOnEveryQueue() {
        declareAll();

        CompletableFuture<List<Long>> whenSet = set("all", "", 0, 5).thenApply(isNew -> limits());
        assertThat(whenSet).isNotDone();
        broker.declare("late");
        CompletableFuture<List<Long>> whenReplaced =
                set("all", "^tenant7\\.", 0, 7).thenApply(isNew -> limits());
        broker.run(1);

        assertThat(whenSet).isDone();
        assertThat(whenReplaced.getNow(List.of())).hasSize(QUEUES / TENANTS).containsOnly(7L);
    }

    @Test
    void aPolicyForFewQueuesTakesNoTurnsForTheOthers() {
        declareAll();
        assertThat(set("all", "", 0, 1000)).isNotDone();
        broker.run(1);
        broker.declare("tenant9.late");

        for (int tenant = 0; tenant < TENANTS; tenant++) {
            assertThat(set("p" + tenant, "^tenant" + tenant + "\\.", 1, tenant)).isCompletedWithValue(true);
        }
        assertThat(broker.engine().policies().delete("/", Policy.Kind.REGULAR, "p8", Actor.BROKER))
                .isDone();

        assertThat(limits()).hasSize(QUEUES + 1);
        for (int n = 0; n < QUEUES; n++) {
            assertThat(limitOf(nameOf(n))).isEqualTo(n % TENANTS == 8 ? 1000 : n % TENANTS);
        }
        assertThat(limitOf("tenant9.late")).isEqualTo(9);
    }

    @Test
    void aStartFinishesWhatACrashCutShort() throws IOException {
        declareAll();
        CompletableFuture<Boolean> answer = set("all", "", 0, 5);
        long stored = broker.engine().flush();
        while (broker.engine().committedAddress() < stored) {
            broker.node().scheduler.step();
        }
        assertThat(answer).isNotDone();

        broker.cutPowerAndStart();
        broker.run(1);

        assertThat(limits()).hasSize(QUEUES).containsOnly(5L);
    }

    @Test
    void anImportIsPlannedInSlicesAndAnsweredOnceItsPoliciesAreInForce() {
        broker.declare("tenant3.old");
        Definitions file = manyQueues();
        for (int tenant = 0; tenant < TENANTS; tenant++) {
            file.policies()
                    .add(new In<>("/", "p" + tenant, policy("p" + tenant, "^tenant" + tenant + "\\.", 0, tenant)));
        }

        CompletableFuture<List<Long>> answer = broker.engine()
                .importer()
                .define(file, false, Runnable::run, Actor.BROKER)
                .thenApply(outcome -> limits());
        assertThat(queues()).hasSize(1);
        broker.run(1);

        assertThat(answer.getNow(List.of())).hasSize(QUEUES + 1);
        assertThat(limitOf("tenant3.old")).isEqualTo(3);
        assertThat(limitOf(nameOf(QUEUES - 1))).isEqualTo(TENANTS - 1);
    }

    @Test
    void anImportTakesAccountOfWhatOthersDidWhileItWasPlanned() {
        broker.declare(nameOf(1));
        CompletableFuture<Definitions.Outcome> answer =
                broker.engine().importer().define(manyQueues(), false, Runnable::run, Actor.BROKER);
        broker.declare(nameOf(0));
        broker.publish("", nameOf(0), TestMessage.of(0, 10));
        broker.session().queues().delete(nameOf(1), false, false);
        assertThat(set("all", "", 0, 5)).isDone();
        broker.run(1);

        assertThat(answer)
                .isCompletedWithValueMatching(
                        outcome -> outcome.unchanged() == 1 && outcome.changed().equals(Map.of("queues", QUEUES - 1)));
        assertThat(broker.count(nameOf(0))).isOne();
        assertThat(limits()).hasSize(QUEUES).containsOnly(5L);
    }

    @Test
    void anImportIsRefusedWholeIfWhatItBindsGoesWhileItIsPlanned() {
        broker.declare("bound");
        Definitions file = Definitions.empty();
        for (int n = 0; n < QUEUES; n++) {
            file.bindings()
                    .add(new BindingView(
                            "/", "amq.direct", Exchanges.Target.QUEUE, n == 0 ? "bound" : "new", "k" + n, Map.of()));
        }
        file.queues().add(new In<>("/", "new", new Definitions.DefinedQueue(QueueSpec.PLAIN, null)));

        CompletableFuture<Definitions.Outcome> answer =
                broker.engine().importer().define(file, false, Runnable::run, Actor.BROKER);
        broker.session().queues().delete("bound", false, false);
        broker.run(1);

        assertThatThrownBy(() -> answer.getNow(null)).hasMessageContaining("there is no queue 'bound'");
        assertThat(queues()).isEmpty();
    }

    @Test
    void bindingsThatOutliveMostOfTheirExchangesOthersStillMatch() throws IOException {
        broker.declare("many");
        broker.declare("few");
        Exchanges exchanges = broker.session().exchanges();
        exchanges.declare("x", new ExchangeSpec(ExchangeType.TOPIC, true, true, false, Map.of()));
        for (int n = 0; n < 100; n++) {
            exchanges.bind("x", Exchanges.Target.QUEUE, n % 10 == 0 ? "few" : "many", "k." + n + ".#", Map.of());
        }

        broker.session().queues().delete("many", false, false);
        for (int n = 0; n < 100; n += 10) {
            broker.publish("x", "k." + n, TestMessage.of(n, 10));
        }
        assertThat(broker.count("few")).isEqualTo(10);
        assertThat(broker.engine().catalog().bindings(List.of("/")).size()).isEqualTo(10);
        assertThat(broker.engine().invariantsHold()).isTrue();

        broker.session().queues().delete("few", false, false);
        assertThat(broker.session().rights().vhost().hasExchange("x")).isFalse();
        broker.stop();
    }

    @Test
    void aLargeVhostIsGoneAtOnceAndIsEmptiedOverTurns() {
        declareAllWithTraffic();
        Vhost vhost = broker.session().rights().vhost();
        Vhosts vhosts = broker.engine().vhosts();

        vhosts.delete("/", Actor.BROKER);

        assertThat(vhosts.names()).isEmpty();
        assertThatThrownBy(() -> broker.node().openSession()).hasMessageContaining("not found");
        CompletableFuture<Void> gone = vhosts.whenGone("/");
        stepUntil(() -> Queue.allIn(vhost).size() < QUEUES);
        assertThat(Queue.allIn(vhost)).hasSizeGreaterThan(QUEUES / 2);
        assertThat(gone).isNotDone();
        assertThat(broker.engine().invariantsHold()).isTrue();
        broker.await(gone);
        assertThat(vhost.all(Destination.class)).isEmpty();
        assertThat(broker.engine().invariantsHold()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStartFinishesTheDeletionOfAVhost(boolean fromCheckpoint) throws IOException {
        declareAllWithTraffic();
        broker.engine().vhosts().delete("/", Actor.BROKER);
        CompletableFuture<Void> gone = broker.engine().vhosts().whenGone("/");
        if (fromCheckpoint) {
            broker.stop();
        } else {
            long stored = broker.engine().flush();
            stepUntil(() -> broker.engine().committedAddress() >= stored);
            broker.disk.cutPower();
        }
        assertThat(gone).isNotDone();

        Engine engine = new Node(broker.disk, OPTIONS, 1, broker.node().nowMillis()).engine;
        engine.start();

        assertThat(engine.vhosts().names()).isEmpty();
        assertThat(engine.vhosts().add("/", Actor.BROKER)).isTrue();
        assertThat(engine.catalog().queues(List.of("/")).size()).isZero();
        assertThat(engine.invariantsHold()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aVhostThatIsMadeAgainWhileItEmptiesStartsEmptyAndStays(boolean byImport) {
        declareAllWithTraffic();
        Vhosts vhosts = broker.engine().vhosts();
        vhosts.delete("/", Actor.BROKER);
        CompletableFuture<Void> gone = vhosts.whenGone("/");

        if (byImport) {
            Definitions file = Definitions.empty();
            file.vhosts().add(new In<>("/", "/", VhostSettings.Update.NOTHING));
            broker.await(broker.engine().importer().define(file, false, Runnable::run, Actor.BROKER));
        } else {
            assertThat(vhosts.add("/", Actor.BROKER)).isTrue();
        }
        broker.await(gone);

        assertThat(vhosts.names()).containsExactly("/");
        assertThat(broker.engine().catalog().queues(List.of("/")).size()).isZero();
        assertThat(broker.engine().invariantsHold()).isTrue();
    }

    private void stepUntil(BooleanSupplier condition) {
        for (int steps = 0; !condition.getAsBoolean(); steps++) {
            assertThat(steps).isLessThan(100_000);
            broker.node().scheduler.step();
        }
    }

    /** A consumer holds messages, and others are about to expire and be dead-lettered. */
    private void declareAllWithTraffic() {
        declareAll();
        broker.declare(
                "expiring",
                Map.of("x-message-ttl", new Value.Whole(1), "x-dead-letter-exchange", new Value.Chars("amq.fanout")));
        broker.session().exchanges().bind("amq.fanout", Exchanges.Target.QUEUE, nameOf(0), "", Map.of());
        broker.declare("log", Map.of("x-queue-type", new Value.Chars("stream")));
        broker.publish("log", 0, 5);
        broker.publish(nameOf(1), 0, 5);
        broker.hold(nameOf(1));
        broker.publish("expiring", 0, 5);
    }

    private void declareAll() {
        broker.engine().importer().defineAtOnce(manyQueues(), Actor.BROKER);
        broker.commit();
    }

    private static Definitions manyQueues() {
        Definitions file = Definitions.empty();
        for (int n = 0; n < QUEUES; n++) {
            file.queues().add(new In<>("/", nameOf(n), new Definitions.DefinedQueue(QueueSpec.PLAIN, null)));
        }
        return file;
    }

    private static String nameOf(int queue) {
        return "tenant" + queue % TENANTS + ".q" + queue;
    }

    private CompletableFuture<Boolean> set(String name, String pattern, int priority, long limit) {
        return broker.engine().policies().set("/", policy(name, pattern, priority, limit), Actor.BROKER);
    }

    private static Policy policy(String name, String pattern, int priority, long limit) {
        return new Policy(
                name,
                NamePattern.of(pattern),
                Policy.Scope.QUEUES,
                priority,
                Map.of("max-length", new Value.Whole(limit)));
    }

    private List<Queue> queues() {
        return Queue.allIn(broker.session().rights().vhost());
    }

    private long limitOf(String queue) {
        return broker.session().queues().require(queue).settings().maxLength();
    }

    /** Returns the limit of each queue that has a policy. */
    private List<Long> limits() {
        return queues().stream()
                .filter(queue -> queue.effective().policy() != null)
                .map(queue -> queue.settings().maxLength())
                .toList();
    }
}
