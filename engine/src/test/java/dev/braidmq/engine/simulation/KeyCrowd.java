package dev.braidmq.engine.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.damage.DamageView;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.simulation.world.World;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Many small keys and a few large ones, which fill pages of every kind, and their model. A command may fail for damage. It must
 * otherwise answer as the model does, except that what an operator was told of and has given up may be missing.
 */
final class KeyCrowd {
    private static final int SMALL_KEYS = 60;
    private static final int MEMBERS = 120;
    private static final Bytes GROUP = Bytes.of("group");
    private static final List<KeyType> TYPES = List.of(KeyType.HASH, KeyType.SET, KeyType.ZSET, KeyType.STREAM);

    /** A string is the member 0. */
    private static final class Model {
        final KeyType type;
        final Map<Integer, Integer> members = new TreeMap<>();
        long expiresMillis;

        Model(KeyType type) {
            this.type = type;
        }
    }

    private record Key(int database, int number) {
        Bytes name() {
            return nameOf("key", number, number % 7 == 0);
        }
    }

    private final World world;
    private final TestBroker broker;
    private final boolean hasLongMembers;
    private final boolean isIdle;
    private final Map<Key, Model> model =
            new TreeMap<>(Comparator.comparingInt(Key::database).thenComparingInt(Key::number));
    private final Set<String> givenUp = new HashSet<>();
    private long unnamedCount;

    KeyCrowd(World world, TestBroker broker, boolean isWanted) {
        this.world = world;
        this.broker = broker;
        this.hasLongMembers = world.oneIn(3);
        // It is slow, and all the more with a cache of a few keys.
        this.isIdle = !isWanted || world.options.keyCacheBytes() < 4096 || world.oneIn(2);
    }

    void work(int count) {
        for (int left = isIdle ? 0 : count; left > 0; left--) {
            int database = world.oneIn(8) ? 2 : 1;
            if (world.oneIn(2)) {
                changeSmall(new Key(database, TYPES.size() + world.random.nextInt(SMALL_KEYS)));
            } else {
                changeLarge(new Key(database, world.random.nextInt(TYPES.size())));
            }
        }
        broker.commit();
    }

    /** Hears what an operator was told before giving it up. */
    void giveUp(DamageView damage) {
        for (DamageView.Loss loss : damage.losses()) {
            givenUp.addAll(loss.names());
            unnamedCount += loss.names().isEmpty() ? loss.count() : 0;
            world.coverage.hit("lost " + loss.what().replaceAll("^\\d+ |s?( '| in database).*", ""));
        }
    }

    /** Returns whether all could be read. */
    boolean verify() {
        boolean isWhole = true;
        for (Key key : List.copyOf(model.keySet())) {
            isWhole &= on(key, (keys, held) -> {});
            for (int member = 0;
                    model.containsKey(key) && member < (key.number < TYPES.size() ? MEMBERS : 1);
                    member++) {
                int number = member;
                isWhole &= on(key, (keys, held) -> verify(keys, key, held, number));
            }
        }
        return isWhole;
    }

    void clear() {
        for (int database = 1; database <= 2; database++) {
            int number = database;
            assertThat(attempt(database, keys -> {
                        assertThat(keys.size())
                                .isEqualTo(model.keySet().stream()
                                        .filter(key -> key.database == number)
                                        .count());
                        keys.flush();
                    }))
                    .isTrue();
        }
    }

    private void changeSmall(Key key) {
        int value = world.nextNumber();
        Key other = new Key(key.database, TYPES.size() + world.random.nextInt(SMALL_KEYS));
        switch (world.random.nextInt(8)) {
            case 0 ->
                on(key, (keys, held) -> {
                    assertThat(keys.remove(key.name())).isEqualTo(held != null);
                    model.remove(key);
                });
            case 1 -> move(key, other);
            case 2, 3 ->
                on(key, (keys, held) -> {
                    if (held != null) {
                        long millis = keys.nowMillis() + 1_000_000_000L + value;
                        keys.expireAt(key.name(), millis);
                        held.expiresMillis = millis;
                    }
                });
            default ->
                on(key, (keys, held) -> {
                    keys.strings().set(key.name(), bytesOf(value), false);
                    model.put(key, new Model(KeyType.STRING));
                    model.get(key).members.put(0, value);
                });
        }
    }

    private void changeLarge(Key key) {
        if (world.oneIn(60)) {
            move(key, new Key(3 - key.database, key.number));
            return;
        }
        KeyType type = TYPES.get(key.number);
        for (int left = world.random.nextInt(6); left >= 0; left--) {
            int member = world.random.nextInt(MEMBERS);
            int value = type == KeyType.SET ? 0 : world.random.nextInt(50);
            // The first member stays, so that no key goes with its last.
            boolean removes = world.oneIn(5) && member > 0;
            on(key, (keys, held) -> {
                if (held == null) {
                    put(keys, key, 0, 0);
                    model.put(key, new Model(type));
                    model.get(key).members.put(0, 0);
                } else if (removes) {
                    remove(keys, key, member);
                    held.members.remove(member);
                } else {
                    put(keys, key, member, value);
                    held.members.put(member, value);
                }
            });
        }
    }

    private void move(Key key, Key to) {
        if (on(to, (keys, held) -> {})) {
            on(key, (keys, held) -> {
                keys.move(key.name(), to.database, to.name());
                if (held != null) {
                    model.put(to, model.remove(key));
                }
            });
        }
    }

    private void put(Keys keys, Key key, int member, int value) {
        switch (TYPES.get(key.number)) {
            case HASH -> keys.hashes().set(key.name(), memberOf(member), bytesOf(value));
            case SET -> keys.sets().add(key.name(), memberOf(member));
            case ZSET -> keys.sortedSets().put(key.name(), memberOf(member), value);
            default -> {
                if (keys.type(key.name()) == null) {
                    keys.streams().create(key.name());
                    keys.streams().groups().set(key.name(), GROUP, StreamId.MIN, 0);
                }
                PendingEntry entry = new PendingEntry(idOf(member), Bytes.of("consumer" + value % 3), 1, value);
                keys.streams().groups().setPending(key.name(), GROUP, entry);
            }
        }
    }

    private void remove(Keys keys, Key key, int member) {
        switch (TYPES.get(key.number)) {
            case HASH -> keys.hashes().remove(key.name(), memberOf(member));
            case SET -> keys.sets().remove(key.name(), memberOf(member));
            case ZSET -> keys.sortedSets().remove(key.name(), memberOf(member));
            default -> keys.streams().groups().acknowledge(key.name(), GROUP, idOf(member));
        }
    }

    private void verify(Keys keys, Key key, Model held, int member) {
        Integer value = read(keys, key.name(), held.type, member);
        Bytes part = held.type == KeyType.STREAM ? GROUP : memberOf(member);
        if (value == null && held.type != KeyType.SET && givenUp.contains(part.toString())) {
            held.members.remove(member);
        }
        assertThat(value).as("member %d of %s", member, key).isEqualTo(held.members.get(member));
        assertThat(keys.expiresMillis(key.name())).isEqualTo(held.expiresMillis);
    }

    private Integer read(Keys keys, Bytes key, KeyType type, int member) {
        switch (type) {
            case SET -> {
                return keys.sets().contains(key, memberOf(member)) ? 0 : null;
            }
            case ZSET -> {
                Scored scored = keys.sortedSets().find(key, memberOf(member));
                return scored == null ? null : (Integer) (int) scored.score();
            }
            case STREAM -> {
                PendingEntry entry =
                        keys.streams().groups().pending(key, GROUP, null).get(idOf(member));
                return entry == null ? null : (Integer) (int) entry.deliveryCount();
            }
            default -> {
                byte[] bytes = type == KeyType.HASH
                        ? keys.hashes().get(key, memberOf(member))
                        : keys.strings().get(key);
                return bytes == null ? null : (Integer) ByteBuffer.wrap(bytes).getInt();
            }
        }
    }

    /** Runs a command once the model has learnt whether the key was given up, and returns false if it meets damage. */
    private boolean on(Key key, BiConsumer<Keys, Model> command) {
        return attempt(key.database, keys -> {
            KeyType type = keys.type(key.name());
            if (type == null && model.containsKey(key)) {
                assertThat(givenUp.contains(key.name().toString()) || --unnamedCount >= 0)
                        .as("%s is gone, and the operator was told", key)
                        .isTrue();
                model.remove(key);
            }
            Model held = model.get(key);
            assertThat(type).as("%s", key).isEqualTo(held == null ? null : held.type);
            command.accept(keys, held);
        });
    }

    private boolean attempt(int database, Consumer<Keys> command) {
        try (Keys keys = broker.session().keys()) {
            keys.select(database);
            return keys.run(false, () -> {
                command.accept(keys);
                return true;
            });
        } catch (KeyspaceException e) {
            assertThat(e.kind()).isEqualTo(KeyspaceException.Kind.UNREADABLE);
            return false;
        }
    }

    private Bytes memberOf(int member) {
        return nameOf("member", member, hasLongMembers && member % 5 == 1);
    }

    private static Bytes nameOf(String start, int number, boolean isLong) {
        return Bytes.of(start + number + (isLong ? "-".repeat(130) : ""));
    }

    private static StreamId idOf(int member) {
        return new StreamId(1, member);
    }

    private static byte[] bytesOf(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }
}
