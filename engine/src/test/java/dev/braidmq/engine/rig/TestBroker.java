package dev.braidmq.engine.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.SimulatedDisk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A broker on a simulated disk with one well-behaved client, for tests that follow a script. */
public final class TestBroker {
    public static final int SEGMENT_BYTES = 64 << 10;
    public static final int BODY_BYTES = 500;
    public static final Node.Options SMALL = options(0, SEGMENT_BYTES, 100);

    /** Long enough for an idle store to take two checkpoints and reclaim what they show to be dead. */
    public static final long RECLAIM_MILLIS = 40_000;

    public final SimulatedDisk disk;

    private final Node.Options options;
    private Node node;
    private Session session;
    private Leases leases;

    /** Starts a small broker on a new disk. */
    public TestBroker() throws IOException {
        this(new SimulatedDisk(1), SMALL);
    }

    public TestBroker(SimulatedDisk disk, Node.Options options) throws IOException {
        this.disk = disk;
        this.options = options;
        start();
    }

    public static Node.Options options(long freeMinBytes, int segmentBytes, int tailEntries) {
        return new Node.Options(new StoreOptions(true, freeMinBytes, segmentBytes, tailEntries), 2048, false);
    }

    /** Returns the ids in a half-open range. */
    public static List<Integer> ids(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    public Node node() {
        return node;
    }

    public Engine engine() {
        return node.engine;
    }

    /** Runs one command on Redis's keys, and commits. */
    public <T> T withKeys(Function<Keys, T> command) {
        try (Keys keys = session().keys()) {
            return keys.run(false, () -> command.apply(keys));
        } finally {
            commit();
        }
    }

    public Session session() {
        return session;
    }

    public Leases leases() {
        return leases;
    }

    /** Starts a process, after the one before has ended. */
    public void start() throws IOException {
        node = new Node(disk, options, 1, node == null ? Node.START_MILLIS : node.nowMillis());
        node.engine.start();
        session = node.openSession();
        leases = session.consumers().open((tag, timeoutMillis) -> {});
        run(0);
    }

    public void stop() throws IOException {
        assertThat(node.stop()).as("stops cleanly").isTrue();
        node.engine.close();
    }

    public void cutPowerAndStart() throws IOException {
        disk.cutPower();
        start();
    }

    public void run(long millis) {
        node.run(millis);
        assertThat(node.failure()).isNull();
    }

    /** Waits until all that was done is confirmed. */
    public void commit() {
        long address = node.engine.flush();
        run(0);
        assertThat(node.engine.committedAddress()).isGreaterThanOrEqualTo(address);
    }

    public void declare(String queue) {
        declare(queue, Map.of());
    }

    public void declare(String queue, Map<String, Value> arguments) {
        session.queues().declare(queue, new QueueSpec(true, false, false, arguments));
    }

    /** Declares a delayed exchange, and a queue of the same name that gets all its messages. */
    public void declareDelayed(String name) {
        Map<String, Value> arguments = Map.of(ExchangeType.DELAYED_TYPE, new Value.Chars("fanout"));
        declare(name);
        session.exchanges().declare(name, new ExchangeSpec(ExchangeType.DELAYED, true, false, false, arguments));
        session.exchanges().bind(name, Exchanges.Target.QUEUE, name, "", Map.of());
    }

    public long count(String queue) {
        return session.queues().check(queue).messages();
    }

    /** Publishes a message of any size, first waiting if the engine is congested. */
    public void publish(String exchange, String key, TestMessage message) {
        if (node.engine.admit(Admission.Work.FINISH_PUBLISH).waits()) {
            commit();
        }
        try (Upload upload = node.engine.upload(message.bodyBytes())) {
            upload.append(message.body());
            Publisher.Outcome outcome = session.publisher().publish(upload.toMessage(message.envelope(exchange, key)));
            assertThat(outcome).isEqualTo(Publisher.Outcome.ROUTED);
        }
    }

    /** Publishes the messages of a half-open range of ids, and waits until they are confirmed. */
    public void publish(String queue, int fromId, int toId) {
        for (int id = fromId; id < toId; id++) {
            publish("", queue, TestMessage.of(id, BODY_BYTES));
        }
        commit();
    }

    /** Has an operator give up on something that is set aside, and returns how many messages that dropped. */
    public long giveUp(DamageView damage) {
        long dropped = await(node.engine.damage().giveUp(damage.id(), Actor.BROKER));
        commit();
        return dropped;
    }

    /** Lets time pass until a command has ended. */
    public <T> T await(CompletableFuture<T> command) {
        run(0);
        for (int waits = 0; !command.isDone(); waits++) {
            assertThat(waits).as("the command never ends").isLessThan(2000);
            run(10);
        }
        return command.join();
    }

    /** Takes all that a queue has ready, and holds it unacknowledged. */
    public Inbox hold(String queue) {
        return take(queue, false);
    }

    /** Takes all that a queue has ready, for good. */
    public Inbox drain(String queue) {
        return take(queue, true);
    }

    private Inbox take(String queue, boolean autoAck) {
        Inbox inbox = new Inbox(node.engine);
        Subscription subscription =
                session.queues().subscribe(leases, queue, new ConsumeOptions(0, autoAck, false, Map.of()), inbox);
        run(0);
        // A protocol does so before it lets the deliveries leave.
        node.engine.flush();
        run(0);
        subscription.cancel();
        return inbox;
    }
}
