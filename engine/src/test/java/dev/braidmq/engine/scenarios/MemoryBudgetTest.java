package dev.braidmq.engine.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.runtime.HeapPlan;
import dev.braidmq.engine.runtime.WorkPool;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A client that leaks, on a broker with a small memory budget. */
class MemoryBudgetTest {
    private static final int BUDGET_BYTES = 1 << 20;
    private static final Node.Options OPTIONS =
            TestBroker.SMALL.withHeap(HeapPlan.of(1L << 30).limitedTo(BUDGET_BYTES));
    private static final ExchangeSpec FANOUT = new ExchangeSpec(ExchangeType.FANOUT, true, false, false, Map.of());
    private static final ConsumeOptions PLAIN = new ConsumeOptions(0, false, false, Map.of());
    private static final Topics.Name TOPIC = new Topics.Name("t", false);

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), OPTIONS);

    MemoryBudgetTest() throws IOException {
        broker.declare("q");
        broker.session().topics().create(TOPIC);
    }

    @ParameterizedTest
    @CsvSource({
        "queue,queues",
        "priority queue,queues",
        "stream,topics",
        "exchange,exchanges",
        "amq.direct,bindings",
        "amq.topic,bindings",
        "amq.headers,bindings",
        "topic,topics",
        "partitioned topic,topics",
        "channel,channels",
        "group,groups",
        "offsets,groups",
        "link,links",
        "policy,policies",
        "user,users",
        "permission,users",
        "vhost,exchanges"
    })
    void aLeakIsRefusedAndCountedAlikeAfterARestart(String thing, String largest) throws IOException {
        int count = leak(n -> create(thing, "leak" + n));
        broker.commit();
        Map<String, Long> counted = durableUse();

        assertThat(count).isGreaterThan(10);
        assertThat(broker.engine().memoryUse().usedBytes()).isBetween(BUDGET_BYTES * 7L / 8, (long) BUDGET_BYTES);
        assertThat(broker.engine().problems())
                .first()
                .asString()
                .contains("mostly by " + largest, "raise --memory-budget");
        create(thing, "leak0");
        broker.publish("q", 0, 3);
        assertThat(broker.drain("q").ids).containsExactly(0, 1, 2);

        broker.cutPowerAndStart();
        assertThat(durableUse()).as("from the log").isEqualTo(counted);
        broker.stop();
        broker.start();
        assertThat(durableUse()).as("from a checkpoint").isEqualTo(counted);
    }

    @Test
    void aQuorumQueuePaysForFurtherPrioritiesAsItUsesThemAndSharesLanesOnceThereIsNoRoom() throws IOException {
        Map<String, Value> quorum = Map.of("x-queue-type", new Value.Chars("quorum"));
        IntStream.range(0, 300).forEach(number -> broker.declare("quorum" + number, quorum));
        long idleBytes = durableUse().get("queues");

        publishPriorities("quorum0", IntStream.of(Envelope.NO_PRIORITY, 31));
        assertThat(durableUse()).containsEntry("queues", idleBytes);
        publishPriorities("quorum0", IntStream.of(0));
        assertThat(durableUse()).containsEntry("queues", idleBytes + 296);

        for (int number = 1; number < 300; number++) {
            publishPriorities("quorum" + number, IntStream.range(0, 32));
        }
        Map<String, Long> counted = durableUse();
        assertThat(broker.engine().memoryUse().usedBytes()).isBetween(BUDGET_BYTES * 7L / 8, (long) BUDGET_BYTES);
        broker.cutPowerAndStart();
        assertThat(durableUse()).isEqualTo(counted);
        assertThat(broker.drain("quorum1").ids)
                .isSortedAccordingTo(Comparator.reverseOrder())
                .hasSize(32);
        assertThat(broker.drain("quorum299").ids).containsExactlyInAnyOrderElementsOf(TestBroker.ids(0, 32));
    }

    @Test
    void aPriorityThatHadToShareALaneKeepsItsOrderOnceItHasItsOwn() {
        broker.declare("quorum", Map.of("x-queue-type", new Value.Chars("quorum")));
        publishPriorities("quorum", IntStream.of(0, 1));
        long hoardBytes = OPTIONS.heap().workBytes() + BUDGET_BYTES;
        WorkPool hoard = broker.engine().openPool(hoardBytes);

        hoard.add(hoardBytes);
        broker.publish("", "quorum", new TestMessage(100, 1, 9, true, Envelope.NO_TTL, 0));
        hoard.add(-hoardBytes);
        publishPriorities("quorum", IntStream.of(20, 9));

        assertThat(broker.drain("quorum").ids).containsExactly(100, 20, 9, 1, 0);
    }

    private void publishPriorities(String queue, IntStream priorities) {
        priorities.forEach(priority ->
                broker.publish("", queue, new TestMessage(priority, 1, priority, true, Envelope.NO_TTL, 0)));
        broker.commit();
    }

    @Test
    void deletingGivesEverythingBack() {
        broker.engine().vhosts().add("other", Actor.BROKER);
        long users = durableUse().get("users");
        Stream.of(
                        "priority queue",
                        "stream",
                        "exchange",
                        "amq.direct",
                        "amq.topic",
                        "amq.headers",
                        "partitioned topic",
                        "channel",
                        "offsets",
                        "link",
                        "policy",
                        "permission")
                .forEach(thing -> create(thing, "a-" + thing));

        broker.engine().users().delete("a-permission", Actor.BROKER);
        assertThat(durableUse()).containsEntry("users", users);
        broker.engine().vhosts().delete("/", Actor.BROKER);
        broker.engine().vhosts().delete("other", Actor.BROKER);
        broker.run(0);

        assertThat(broker.engine().memoryUse().usedBytes())
                .isEqualTo(durableUse().get("users"))
                .isLessThan(users);
    }

    @Test
    void deletingMakesRoomAndHealthRecovers() {
        int count = leak(n -> create("queue", "leak" + n));
        IntStream.range(0, count / 2).forEach(n -> broker.session().queues().delete("leak" + n, false, false));

        assertThat(broker.engine().problems()).isEmpty();
        assertThat(leak(n -> create("queue", "next" + n))).isGreaterThanOrEqualTo(count / 2);
    }

    @Test
    void aBudgetFullOfQueuesTakesSeveralMessagesInEachAndReopens() throws IOException {
        int count = leak(n -> create("queue", "leak" + n));
        for (int id : TestBroker.ids(0, 5)) {
            IntStream.range(0, count).forEach(n -> broker.publish("", "leak" + n, TestMessage.of(id, 1)));
        }
        broker.commit();
        broker.cutPowerAndStart();

        assertThat(IntStream.range(0, count).mapToLong(n -> broker.count("leak" + n)))
                .containsOnly(5L);
        assertThat(broker.drain("leak" + (count - 1)).ids).isEqualTo(TestBroker.ids(0, 5));
    }

    @Test
    void namesAndArgumentsCount() {
        Map<String, Value> large = Map.of("note", new Value.Chars("x".repeat(50_000)));

        assertThat(leak(n -> broker.declare("leak" + n, large))).isBetween(15, 20);
    }

    @ParameterizedTest
    @CsvSource({"retention,1h,1000", "dead-letter-exchange,amq.fanout,600"})
    void whatAPolicyAddsCountsWhileItIsInForce(String key, String value, int leastBytes) throws IOException {
        long before = durableUse().get("queues");
        Map<String, Value> definition = Map.of(key, new Value.Chars(value));
        Policy policy = new Policy("keep", NamePattern.of("^q$"), Policy.Scope.QUEUES, 0, definition);

        assertThat(broker.engine().policies().set("/", policy, Actor.BROKER)).isDone();
        long retaining = durableUse().get("queues");
        assertThat(retaining).isGreaterThan(before + leastBytes);
        broker.stop();
        broker.start();
        assertThat(durableUse()).containsEntry("queues", retaining);

        assertThat(broker.engine().policies().delete("/", Policy.Kind.REGULAR, "keep", Actor.BROKER))
                .isDone();
        assertThat(durableUse()).containsEntry("queues", before);
    }

    @Test
    void aPolicyIsRefusedIfWhatItAddsToItsQueuesDoesNotFit() {
        leak(n -> create("queue", "leak" + n));
        Map<String, Value> deadLettering = Map.of("dead-letter-exchange", new Value.Chars("amq.fanout"));
        Policy all = new Policy("all", NamePattern.of("^leak"), Policy.Scope.QUEUES, 0, deadLettering);
        Policy one = new Policy("one", NamePattern.of("^q$"), Policy.Scope.QUEUES, 0, deadLettering);

        assertThatThrownBy(() -> broker.engine().policies().set("/", all, Actor.BROKER))
                .hasMessageContaining("no memory for what this policy adds to its queues");
        broker.await(broker.engine().policies().set("/", one, Actor.BROKER));

        assertThat(broker.engine().policies().in("/", Policy.Kind.REGULAR)).containsExactly(one);
    }

    @Test
    void aStartGoesOnWithTheUsersOfItsDefinitionsAndMakesTheRestOnceThereIsRoom() {
        leak(n -> create("queue", "leak" + n));
        Definitions file = queues(20);
        file.users().add(new User("operator", null, List.of("administrator")));
        file.permissions().add(new Definitions.In<>("/", "operator", Permission.ALL));

        Definitions.Outcome outcome = broker.engine().importer().defineAtStart(file, Actor.BROKER);
        broker.run(5000);

        assertThat(outcome.changed()).containsOnlyKeys("users", "permissions");
        assertThat(broker.engine().problems())
                .anyMatch(line -> line.contains("the definitions given at the start wait"));
        assertThatThrownBy(() -> broker.count("defined0")).hasMessageContaining("no queue");

        broker.engine().users().delete("operator", Actor.BROKER);
        IntStream.range(0, 100).forEach(n -> broker.session().queues().delete("leak" + n, false, false));
        broker.run(2000);

        assertThat(broker.count("defined19")).isZero();
        assertThat(broker.engine().problems()).isEmpty();
        assertThatThrownBy(() -> broker.engine().users().delete("operator", Actor.BROKER))
                .isInstanceOf(Refusal.class);
    }

    @Test
    void definitionsThatNoDeletingWouldMakeRoomForStopAStart() {
        assertThatThrownBy(() -> broker.engine().importer().defineAtStart(queues(3000), Actor.BROKER))
                .hasMessageContaining("no memory for these definitions");
    }

    @Test
    void wideningPaysForEveryChannel() {
        IntStream.range(0, 20).forEach(n -> create("channel", "c" + n));

        assertThatThrownBy(() -> broker.session().partitions().declare("t", TopicShape.open(100)))
                .hasMessageContaining("no memory for more partitions");
        broker.session().partitions().declare("t", TopicShape.open(10));
        assertThat(broker.engine().invariantsHold()).isTrue();
    }

    @Test
    void aHeapThatWasLoweredStillOpensAndServes() throws IOException {
        leak(n -> create("queue", "leak" + n));
        broker.publish("q", 0, 1);
        broker.disk.cutPower();

        TestBroker smaller =
                new TestBroker(broker.disk, OPTIONS.withHeap(OPTIONS.heap().limitedTo(BUDGET_BYTES / 4)));

        assertThat(smaller.drain("q").ids).containsExactly(0);
        assertThatThrownBy(() -> smaller.declare("new")).hasMessageContaining("no memory");
        smaller.engine().administrators().appoint("rescuer", "guest");
    }

    @Test
    void leakedConsumersStopNoNewcomerEvenInAFullBudget() {
        long before = broker.engine().memoryUse().bytesByKind().get("clients");
        List<Session> leakers = new ArrayList<>(List.of(leakConsumers()));
        subscribe(broker.leases());
        assertThat(leak(n -> create("queue", "leak" + n))).isGreaterThan(1000);
        leakers.add(leakConsumers());

        Session newcomer = broker.node().openSession();
        subscribe(newcomer.consumers().open((tag, millis) -> {}));

        newcomer.close();
        leakers.forEach(Session::close);
        broker.leases().consumers().forEach(Subscription::cancel);
        assertThat(broker.engine().memoryUse().bytesByKind()).containsEntry("clients", before);
    }

    @Test
    void channelsAndReplyAddressesCountTowardsASessionsShare() {
        Session channels = broker.node().openSession();
        Session replies = broker.node().openSession();

        assertThat(leak(n -> channels.consumers().open((tag, millis) -> {}))).isBetween(50, 250);
        assertThat(leak(n -> replies.openReplyAddress("r", new Inbox(broker.engine()))))
                .isBetween(50, 250);
    }

    @Test
    void theQueueForWhatAHandlerGivesUpIsMadeHoweverFullTheBudget() {
        broker.publish("q", 0, 1);
        long tag = broker.hold("q").tags.get(0);
        leak(n -> create("user", "leak" + n));

        broker.leases().giveUp(tag);
        broker.commit();

        assertThat(broker.drain("q.dead").ids).containsExactly(0);
    }

    @Test
    void aGroupThatExistsCommitsAndLocksAfterALeak() {
        broker.session().groups().open("g", List.of("t"));
        leak(n -> create("queue", "leak" + n));
        long before = broker.engine().memoryUse().bytesByKind().get("clients");

        assertThat(broker.session().offsets().commit(new Offsets.Place("g", "t", 0), 0))
                .isTrue();
        assertThat(broker.session().groups().lock("g", "client", "t", 0)).isTrue();

        assertThat(broker.engine().memoryUse().bytesByKind().get("clients")).isGreaterThan(before);
        broker.run(61_000);
        assertThat(broker.engine().memoryUse().bytesByKind()).containsEntry("clients", before);
    }

    @Test
    void workInProgressBorrowsOnlyWhatTheBudgetHasFree() throws IOException {
        TestBroker tight =
                new TestBroker(new SimulatedDisk(2), OPTIONS.withHeap(new HeapPlan(BUDGET_BYTES, 80_000, false)));
        WorkPool hoard = tight.engine().openPool(48 << 20);
        WorkPool other = tight.engine().openPool(48 << 20);

        hoard.add(hoard.totalBytes());
        assertThat(hoard.usedBytes()).isBetween(BUDGET_BYTES / 2L, BUDGET_BYTES / 2L + 80_000);
        assertThat(other.totalBytes()).isEqualTo(5000);
        assertThat(hoard.totalBytes()).isEqualTo(hoard.usedBytes());

        assertThat(leak(n -> tight.declare("leak" + n))).isBetween(500, 1300);
    }

    @Test
    void largeWorkIsRefusedUnlessItFitsBesideWhatExists() throws IOException {
        TestBroker tight =
                new TestBroker(new SimulatedDisk(2), OPTIONS.withHeap(new HeapPlan(BUDGET_BYTES, 80_000, false)));
        tight.engine().holdMemory(BUDGET_BYTES, "an import").run();
        leak(n -> tight.declare("leak" + n));

        assertThatThrownBy(() -> tight.engine().holdMemory(90_000, "an import"))
                .hasMessageContainingAll("no memory for an import", "-Xmx");
        tight.engine().holdMemory(80_000, "an import").run();
    }

    private static Definitions queues(int count) {
        Definitions file = Definitions.empty();
        Definitions.DefinedQueue plain = new Definitions.DefinedQueue(QueueSpec.PLAIN, null);
        IntStream.range(0, count).forEach(n -> file.queues().add(new Definitions.In<>("/", "defined" + n, plain)));
        return file;
    }

    private void create(String thing, String name) {
        Session session = broker.session();
        switch (thing) {
            case "queue" -> broker.declare(name);
            case "priority queue" -> broker.declare(name, Map.of("x-max-priority", new Value.Whole(10)));
            case "stream" -> broker.declare(name, Map.of("x-queue-type", new Value.Chars("stream")));
            case "exchange" -> session.exchanges().declare(name, FANOUT);
            case "topic" -> session.topics().create(new Topics.Name(name, false));
            case "partitioned topic" -> session.partitions().declare(name, TopicShape.open(8));
            case "channel" -> session.topics().createChannel("t", new Topics.Name(name, false));
            case "group" -> session.groups().declare(name, GroupSettings.DEFAULT);
            case "offsets" -> session.offsets().commit(new Offsets.Place(name, "t", 0), 0);
            case "link" ->
                session.links()
                        .add(new LinkSpec(Address.parse("list:" + name), Address.parse("topic:t"), "", Side.LEFT));
            case "policy" ->
                assertThat(broker.engine()
                                .policies()
                                .set(
                                        "/",
                                        new Policy(
                                                name,
                                                NamePattern.of("^" + name),
                                                Policy.Scope.QUEUES,
                                                0,
                                                Map.of("max-length", new Value.Whole(1))),
                                        Actor.BROKER))
                        .isNotCompletedExceptionally();
            case "user" -> broker.engine().users().set(new User(name, null, List.of()), Actor.BROKER);
            case "permission" -> {
                create("user", name);
                broker.engine().users().grant("/", name, Permission.of("^a", "^b", "^c"), Actor.BROKER);
            }
            case "vhost" -> broker.engine().vhosts().add(name, Actor.BROKER);
            default ->
                session.exchanges()
                        .bind(thing, Exchanges.Target.QUEUE, "q", name + ".#", Map.of("for", new Value.Chars(name)));
        }
    }

    /** Returns how many steps were taken before one was refused. */
    private static int leak(IntConsumer step) {
        for (int count = 0; count < 10_000; count++) {
            int number = count;
            Refusal refusal = catchThrowableOfType(Refusal.class, () -> step.accept(number));
            if (refusal != null) {
                assertThat(refusal.kind()).as(refusal.text()).isEqualTo(Refusal.Kind.NO_MEMORY);
                return count;
            }
        }
        throw new AssertionError("nothing was refused");
    }

    private Session leakConsumers() {
        Session leaker = broker.node().openSession();
        Leases leases = leaker.consumers().open((tag, millis) -> {});
        assertThat(leak(n -> subscribe(leases))).isPositive();
        return leaker;
    }

    private void subscribe(Leases leases) {
        broker.session().queues().subscribe(leases, "q", PLAIN, new Inbox(broker.engine()));
    }

    private Map<String, Long> durableUse() {
        Map<String, Long> use = new HashMap<>(broker.engine().memoryUse().bytesByKind());
        use.remove("clients");
        return use;
    }
}
