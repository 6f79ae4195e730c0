package dev.braidmq.engine.simulation.keys;

import static dev.braidmq.engine.simulation.keys.KeyStep.bytesOf;
import static dev.braidmq.engine.simulation.keys.KeyStep.key;
import static dev.braidmq.engine.simulation.keys.KeyStep.nameOf;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.StreamGroups;
import dev.braidmq.engine.keyspace.Streams;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.simulation.model.KeysModel;
import dev.braidmq.engine.simulation.world.World;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Commands on a stream and its consumer group. Each makes both if they are not there. */
public final class StreamSteps {
    static final String KEY = "x";

    private static final Bytes STREAM = key(KEY);
    private static final Bytes GROUP = key("group");

    private StreamSteps() {}

    public static KeyStep any(World world, KeysModel model) {
        KeysModel.Stream stream = (KeysModel.Stream) model.values.getOrDefault(KEY, new KeysModel.Stream());
        String consumer = world.pick(List.of("ann", "bob"));
        return switch (world.random.nextInt(10)) {
            case 4, 5 -> read(consumer, 1 + world.random.nextInt(5));
            case 6 -> acknowledge(anyOf(world, stream.pending));
            case 7 -> claim(anyOf(world, stream.pending), consumer);
            case 8 -> delete(anyOf(world, stream.entries));
            case 9 -> trim(5 + world.random.nextInt(30));
            default -> {
                Map<Long, String> entries = new TreeMap<>();
                for (int count = 1 + world.random.nextInt(4); count > 0; count--) {
                    entries.put((long) world.nextNumber(), KeyStep.newValue(world));
                }
                yield add(entries);
            }
        };
    }

    /** Returns what a broker's stream holds, in the model's form. Salvage may have taken its group. */
    public static KeysModel.Stream contents(Keys keys) {
        KeysModel.Stream stream = new KeysModel.Stream();
        StreamGroups groups = keys.streams().groups();
        stream.entries.putAll(
                byId(keys.streams().range(STREAM, StreamId.MIN, StreamId.MAX, Long.MAX_VALUE, Side.LEFT)));
        stream.lastId = keys.streams().metadata(STREAM).lastId().millis();
        for (StreamGroups.GroupStatus group : groups.list(STREAM)) {
            stream.lastReadId = group.lastId().millis();
            groups.pending(STREAM, group.name(), null)
                    .from(StreamId.MIN, Long.MAX_VALUE)
                    .forEach(pending -> stream.pending.put(
                            pending.id().millis(), pending.consumer().toString()));
        }
        return stream;
    }

    private static KeyStep add(Map<Long, String> entries) {
        return step(
                "add " + entries,
                keys -> {
                    entries.forEach((id, value) -> keys.streams().add(STREAM, idOf(id), List.of(bytesOf(value))));
                    return keys.streams().size(STREAM);
                },
                stream -> {
                    stream.entries.putAll(entries);
                    stream.lastId = stream.entries.lastKey();
                    return stream.entries.size();
                });
    }

    private static KeyStep read(String consumer, int count) {
        return step(
                "read " + consumer + " " + count,
                keys -> byId(keys.streams().groups().readNew(STREAM, GROUP, key(consumer), count, true)),
                stream -> {
                    Map<Long, String> given = new TreeMap<>();
                    while (given.size() < count && stream.entries.higherKey(stream.lastReadId) != null) {
                        stream.lastReadId = stream.entries.higherKey(stream.lastReadId);
                        stream.pending.put(stream.lastReadId, consumer);
                        given.put(stream.lastReadId, stream.entries.get(stream.lastReadId));
                    }
                    return given;
                });
    }

    private static KeyStep acknowledge(long id) {
        return step(
                "acknowledge " + id,
                keys -> keys.streams().groups().acknowledge(STREAM, GROUP, idOf(id)),
                stream -> stream.pending.remove(id) != null);
    }

    private static KeyStep claim(long id, String consumer) {
        return step(
                "claim " + id + " " + consumer,
                keys -> {
                    StreamGroups groups = keys.streams().groups();
                    boolean isPending = groups.pending(STREAM, GROUP, null).get(idOf(id)) != null;
                    if (isPending) {
                        groups.setPending(
                                STREAM, GROUP, new PendingEntry(idOf(id), key(consumer), keys.nowMillis(), 2));
                    }
                    return isPending;
                },
                stream -> stream.pending.replace(id, consumer) != null);
    }

    private static KeyStep delete(long id) {
        return step(
                "delete " + id,
                keys -> keys.streams().delete(STREAM, idOf(id)),
                stream -> stream.entries.remove(id) != null);
    }

    private static KeyStep trim(int keptCount) {
        return step("trim " + keptCount, keys -> keys.streams().trim(STREAM, keptCount, Long.MAX_VALUE), stream -> {
            int count = 0;
            for (; stream.entries.size() > keptCount; count++) {
                stream.entries.pollFirstEntry();
            }
            return count;
        });
    }

    private static KeyStep step(
            String label, Function<Keys, Object> onBroker, Function<KeysModel.Stream, Object> onModel) {
        return new KeyStep(
                "stream " + label,
                true,
                keys -> {
                    if (keys.type(STREAM) == null) {
                        keys.streams().create(STREAM);
                        keys.streams().groups().set(STREAM, GROUP, StreamId.MIN, 0);
                    }
                    return onBroker.apply(keys);
                },
                model -> onModel.apply(model.stream(KEY)));
    }

    private static long anyOf(World world, Map<Long, String> byId) {
        return byId.isEmpty() ? 1 : world.pick(List.copyOf(byId.keySet()));
    }

    private static StreamId idOf(long number) {
        return new StreamId(number, 0);
    }

    private static Map<Long, String> byId(List<Streams.Entry> entries) {
        Map<Long, String> names = new TreeMap<>();
        entries.forEach(
                entry -> names.put(entry.id().millis(), nameOf(entry.fields().get(0))));
        return names;
    }
}
