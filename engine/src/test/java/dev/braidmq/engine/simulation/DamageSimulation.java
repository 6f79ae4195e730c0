package dev.braidmq.engine.simulation;

import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.simulation.world.Coverage;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.StoreOptions;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded run in which single bytes of stored blobs, index pages and pages of keys are flipped, among power cuts, reclamation and an
 * operator who gives up on what is set aside.
 *
 * <p>Each message is sent to outlets that keep order, and is checked as it arrives. In the end every message has either
 * arrived or been counted as given up, no more was given up than was damaged, and the space has come back.
 */
final class DamageSimulation {
    private static final int ROUNDS = 6;
    private static final long DELAY_MILLIS = 150_000;
    private static final int PACK_ROW_BYTES = 12;
    private static final Topics.Name TOPIC = new Topics.Name("topic", false);
    private static final Topics.Name CHANNEL = new Topics.Name("channel", false);
    private static final Bytes LIST = Bytes.of("list");
    private static final Bytes STREAM = Bytes.of("stream");
    private static final Bytes HASH = Bytes.of("hash");

    /** Where messages come out. */
    private enum Outlet {
        QUEUE,
        /** Two queues that share each message. */
        LEFT,
        RIGHT,
        DELAYED,
        /** Its messages have expired in another queue, so each links to its body. */
        DEAD,
        LINKED,
        CHANNEL,
        LIST,
        STREAM,
        HASH;

        boolean keepsOrder() {
            return this != DELAYED && this != DEAD && this != HASH;
        }
    }

    private final World world;
    private final SimulatedDisk disk;
    private final TestBroker broker;
    private final Map<Integer, TestMessage> sent = new HashMap<>();
    private final Map<Outlet, Set<Integer>> owed = new EnumMap<>(Outlet.class);
    private final Map<Outlet, Integer> lastIds = new EnumMap<>(Outlet.class);
    private final Set<String> givenUp = new HashSet<>();
    private final Map<Outlet, Long> droppedFromKeys = new EnumMap<>(Outlet.class);
    private final boolean flipsPages;
    private final KeyCrowd crowd;
    private int flipCount;
    private long droppedCount;

    DamageSimulation(long seed, Coverage coverage) throws IOException {
        this.world = new World(seed, coverage);
        this.disk = new SimulatedDisk(seed);
        StoreOptions store = new StoreOptions(
                true,
                0,
                world.options.store().segmentBytes(),
                world.options.store().tailEntries());
        this.broker = new TestBroker(
                disk,
                new Node.Options(store, world.options.partBytes(), false).withKeyCache(world.options.keyCacheBytes()));
        Stream.of(Outlet.values()).forEach(outlet -> owed.put(outlet, new TreeSet<>()));
        this.flipsPages = world.oneIn(3);
        this.crowd = new KeyCrowd(world, broker, flipsPages);
    }

    void run() throws IOException {
        declare();
        for (int round = 0; round < ROUNDS; round++) {
            for (int bursts = 1 + world.random.nextInt(6); bursts > 0; bursts--) {
                Outlet outlet = world.pick(List.of(Outlet.values()));
                IntStream.range(0, 1 + world.random.nextInt(60)).forEach(any -> send(outlet));
                churn();
            }
            crowd.work(round == 0 ? 250 : 20);
            damage();
            crowd.work(20);
            churn();
            broker.run(world.random.nextLong(RECLAIM_MILLIS));
            Stream.of(Outlet.values()).filter(any -> world.oneIn(4)).forEach(this::take);
            broker.engine().damage().all().stream()
                    .filter(any -> world.oneIn(2))
                    .forEach(this::giveUp);
            broker.commit();
            broker.engine().invariantsHold();
            if (world.oneIn(2)) {
                // The log that the start replays may need the page.
                crowd.work(5);
                crowd.work(25);
                disk.cutPower();
                flipSome(List.of(FileKind.PAGES), 0);
                broker.start();
            }
        }
        finish();
    }

    private void declare() {
        Stream.of("QUEUE", "LEFT", "RIGHT", "DEAD", "LINKED", "source", "churn").forEach(broker::declare);
        Stream.of("LEFT", "RIGHT")
                .forEach(queue ->
                        broker.session().exchanges().bind("amq.fanout", Exchanges.Target.QUEUE, queue, "", Map.of()));
        broker.declareDelayed("DELAYED");
        broker.declare(
                "brief",
                Map.of(
                        "x-message-ttl", new Value.Whole(world.pick(List.of(0, 100_000))),
                        "x-dead-letter-exchange", new Value.Chars(""),
                        "x-dead-letter-routing-key", new Value.Chars("DEAD")));
        broker.session().topics().create(TOPIC);
        broker.session().topics().createChannel(TOPIC.text(), CHANNEL);
    }

    private void send(Outlet outlet) {
        int partBytes = world.options.partBytes();
        TestMessage message = TestMessage.of(
                world.nextNumber(), 4 + world.random.nextInt(world.oneIn(8) ? 4 * partBytes : partBytes / 2));
        int id = message.id();
        sent.put(id, message);
        owed.get(outlet).add(id);
        switch (outlet) {
            case QUEUE -> broker.publish("", "QUEUE", message);
            case LEFT, RIGHT -> {
                owed.get(outlet == Outlet.LEFT ? Outlet.RIGHT : Outlet.LEFT).add(id);
                broker.publish("amq.fanout", "", message);
            }
            case DELAYED -> broker.publish("DELAYED", "", message.delayedBy(DELAY_MILLIS));
            case DEAD -> broker.publish("", "brief", message);
            case LINKED -> broker.publish("", "source", message);
            case CHANNEL -> {
                TopicBatch batch = broker.session().batches().begin(TOPIC);
                batch.add(message.envelope("", ""), message.body());
                batch.commit(0);
            }
            case LIST -> sendToKey(outlet, id, keys -> keys.lists().push(LIST, Side.RIGHT, valueOf(id)) > 0);
            case STREAM ->
                sendToKey(outlet, id, keys -> {
                    keys.streams().add(STREAM, new StreamId(id, 0), List.of(new byte[1], valueOf(id)));
                    return true;
                });
            case HASH ->
                sendToKey(outlet, id, keys -> keys.hashes().set(HASH, Bytes.of(Integer.toString(id)), valueOf(id)));
        }
        broker.commit();
    }

    private void sendToKey(Outlet outlet, int id, Predicate<Keys> command) {
        if (!onKeys(command)) {
            owed.get(outlet).remove(id);
        }
    }

    /** Leaves dead space between the live messages, so that those are packed. */
    private void churn() {
        for (int count = world.random.nextInt(60); count > 0; count--) {
            broker.publish("", "churn", TestMessage.of(0, world.options.partBytes()));
        }
        broker.session().queues().purge("churn");
        broker.commit();
    }

    /** Damage to what a start replays is another matter, so a checkpoint covers all that can be hit. */
    private void damage() throws IOException {
        long endAddress = broker.engine().logEnd().address();
        boolean stops = world.oneIn(2);
        broker.run(RECLAIM_MILLIS);
        if (stops) {
            broker.stop();
        }
        flipSome(List.of(FileKind.SEGMENT, FileKind.PACK, FileKind.INDEX), endAddress);
        flipSome(List.of(FileKind.PAGES), endAddress);
        if (stops) {
            broker.start();
        }
    }

    private void flipSome(List<FileKind> kinds, long endAddress) {
        for (int flips = world.random.nextInt(4); flips > 0; flips--) {
            FileKind kind = world.pick(kinds);
            List<String> names = kind.among(disk.names());
            if (!names.isEmpty() && (flipsPages || kind != FileKind.PAGES)) {
                flipIn(kind, world.pick(names), endAddress);
            }
        }
    }

    private void flipIn(FileKind kind, String name, long endAddress) {
        byte[] bytes = disk.contents(name);
        long from = FileHeader.BYTES
                + (kind == FileKind.PACK
                        ? PACK_ROW_BYTES * ByteBuffer.wrap(bytes).getLong(20)
                        : 0);
        long to = kind == FileKind.SEGMENT
                ? Math.min(bytes.length, from + endAddress - FileKind.number(name))
                : bytes.length;
        if (from < to) {
            bytes[(int) world.random.nextLong(from, to)] ^= (byte) world.random.nextInt(1, 256);
            disk.overwrite(name, bytes);
            flipCount++;
        }
    }

    /** Takes what can be had, up to any damage. */
    private void take(Outlet outlet) {
        switch (outlet) {
            case LINKED -> {
                long link = broker.session()
                        .links()
                        .add(new LinkSpec(Address.parse("queue:source"), Address.parse("queue:LINKED"), "", Side.LEFT))
                        .id();
                broker.run(100);
                broker.session().links().remove(link);
                broker.drain("LINKED").ids.forEach(id -> arrived(outlet, id));
            }
            case CHANNEL -> takeFromChannel();
            case LIST -> {
                while (onKeys(keys -> keys.lists().pop(LIST, Side.LEFT, 1, values -> arrived(outlet, values.get(0))))) {
                    broker.commit();
                }
            }
            case STREAM -> {
                while (onKeys(this::takeFromStream)) {
                    broker.commit();
                }
            }
            case HASH ->
                owed.get(outlet).stream()
                        .map(id -> Bytes.of(id.toString()))
                        .toList()
                        .forEach(field -> onKeys(keys -> {
                            byte[] value = keys.hashes().get(HASH, field);
                            boolean wasThere = keys.hashes().remove(HASH, field);
                            if (value != null) {
                                arrived(outlet, value);
                            }
                            return wasThere;
                        }));
            default -> broker.drain(outlet.name()).ids.forEach(id -> arrived(outlet, id));
        }
        broker.commit();
    }

    /** One at a time, since a large body turns out to be damaged only as it is read. */
    private void takeFromChannel() {
        Inbox inbox = new Inbox(broker.engine());
        Leases leases = broker.session().consumers().open((tag, timeoutMillis) -> {});
        broker.session().topics().subscribe(leases, TOPIC, CHANNEL, 0, inbox).setWindow(1);
        broker.run(0);
        for (int at = 0; at < inbox.ids.size() && (inbox.failures.isEmpty() || at + 1 < inbox.ids.size()); at++) {
            arrived(Outlet.CHANNEL, inbox.ids.get(at));
            leases.settle(inbox.tags.get(at), false, Verdict.ACKNOWLEDGE);
            broker.run(0);
        }
        leases.close();
    }

    private boolean takeFromStream(Keys keys) {
        List<Streams.Entry> first = keys.streams().range(STREAM, StreamId.MIN, StreamId.MAX, 1, Side.LEFT);
        if (!first.isEmpty()) {
            arrived(Outlet.STREAM, first.get(0).fields().get(1));
            keys.streams().trim(STREAM, 0, 1);
        }
        return !first.isEmpty();
    }

    private void arrived(Outlet outlet, byte[] value) {
        int id = ByteBuffer.wrap(value).getInt();
        arrived(outlet, id);
        assertThat(value).isEqualTo(valueOf(id));
    }

    private void arrived(Outlet outlet, int id) {
        assertThat(owed.get(outlet).remove(id)).as("%s owes %d", outlet, id).isTrue();
        Integer last = lastIds.put(outlet, id);
        assertThat(last == null || last < id || !outlet.keepsOrder())
                .as("%s gives %d after %d", outlet, id, last)
                .isTrue();
    }

    private void giveUp(DamageView damage) {
        if (broker.engine().damage().all().stream().noneMatch(one -> one.id().equals(damage.id()))) {
            // It has gone with a page.
            return;
        }
        if (damage.kind() == DamageView.Kind.PAGE) {
            giveUpPage(damage.id());
            return;
        }
        long lostBefore = lostToTheChannel();
        long dropped;
        try {
            dropped = broker.giveUp(damage);
        } catch (CompletionException e) {
            assertThat(e).as("a page that its key needs goes first").hasMessageContaining(".pgs is damaged");
            return;
        }
        givenUp.add(damage.id());
        if (damage.kind() == DamageView.Kind.VALUE || damage.kind() == DamageView.Kind.CHUNK) {
            droppedFromKeys.merge(
                    Outlet.valueOf(damage.owner().replaceAll("^\\w+ '|' .*", "").toUpperCase(Locale.ROOT)),
                    dropped,
                    Long::sum);
        } else {
            // A topic also retains what its channel has finished.
            droppedCount += damage.owner().contains("partition") ? lostToTheChannel() - lostBefore : dropped;
        }
        world.coverage.hit(damage.kind().name());
        world.coverage.hit(damage.owner().replaceAll(" in .*", ""));
        if (damage.kind() == DamageView.Kind.MESSAGE || damage.kind() == DamageView.Kind.VALUE) {
            assertThat(dropped).as("%s", damage).isLessThanOrEqualTo(2);
        }
    }

    /** The listing is made afresh, since what a page would lose changes with the keys and with other damage. */
    private void giveUpPage(String id) {
        broker.engine().invariantsHold();
        broker.run(Task.RETRY_MILLIS + 2000);
        for (DamageView damage : broker.engine().damage().all()) {
            if (damage.id().equals(id)) {
                crowd.giveUp(damage);
                try {
                    broker.giveUp(damage);
                } catch (CompletionException e) {
                    assertThat(e).hasMessageContaining("give that page up first");
                    return;
                }
                givenUp.add(id);
                damage.losses().stream()
                        .filter(loss -> loss.what().contains("database 0"))
                        .forEach(this::loseFromKeys);
            }
        }
    }

    private void loseFromKeys(DamageView.Loss loss) {
        if (loss.what().startsWith("field")) {
            loss.names().forEach(field -> owed.get(Outlet.HASH).remove(Integer.valueOf(field)));
            return;
        }
        for (Outlet outlet : List.of(Outlet.LIST, Outlet.STREAM, Outlet.HASH)) {
            String key = outlet.name().toLowerCase(Locale.ROOT);
            if (loss.names().contains(key)
                    || (loss.names().isEmpty() && onKeys(keys -> keys.type(Bytes.of(key)) == null))) {
                owed.get(outlet).clear();
                droppedFromKeys.remove(outlet);
            }
        }
    }

    private long lostToTheChannel() {
        return broker.session()
                .topics()
                .require(Right.READ, TOPIC.text(), CHANNEL.text())
                .lostCount();
    }

    private void finish() throws IOException {
        broker.node().jump(DELAY_MILLIS);
        for (int tries = 0; tries == 0 || !broker.engine().damage().all().isEmpty(); tries++) {
            assertThat(tries).as("%s", broker.engine().problems()).isLessThanOrEqualTo(flipCount);
            broker.engine().damage().all().forEach(this::giveUp);
            broker.run(2000);
            Stream.of(Outlet.values()).forEach(this::take);
            crowd.verify();
            broker.engine().invariantsHold();
            broker.run(2000);
        }
        assertThat(crowd.verify()).as("all keys can be read").isTrue();
        crowd.clear();
        droppedCount +=
                droppedFromKeys.values().stream().mapToLong(Long::longValue).sum();
        assertThat(givenUp).hasSizeLessThanOrEqualTo(flipCount);
        long missingCount = owed.values().stream().mapToLong(Set::size).sum();
        assertThat(missingCount).as("never arrived: %s", owed).isEqualTo(droppedCount);
        assertThat(broker.session().exchanges().delayedCount("DELAYED")).isZero();
        broker.session().topics().delete(TOPIC.text());
        onKeys(keys -> keys.remove(STREAM));
        broker.commit();
        broker.cutPowerAndStart();
        Simulation.requireSpaceComesBack(broker.node(), disk);
    }

    private byte[] valueOf(int id) {
        ByteBuffer body = sent.get(id).body();
        return ByteBuffer.allocate(body.remaining()).put(body).putInt(0, id).array();
    }

    /** Returns false for a command that meets damage. */
    private boolean onKeys(Predicate<Keys> command) {
        try (Keys keys = broker.session().keys()) {
            return keys.run(false, () -> command.test(keys));
        } catch (KeyspaceException e) {
            assertThat(e.kind()).isEqualTo(KeyspaceException.Kind.UNREADABLE);
            return false;
        }
    }
}
