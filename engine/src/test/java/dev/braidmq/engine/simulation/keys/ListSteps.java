package dev.braidmq.engine.simulation.keys;

import static dev.braidmq.engine.simulation.keys.KeyStep.bytesOf;
import static dev.braidmq.engine.simulation.keys.KeyStep.key;
import static dev.braidmq.engine.simulation.keys.KeyStep.nameOf;
import static dev.braidmq.engine.simulation.keys.KeyStep.namesOf;

import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.simulation.model.KeysModel;
import dev.braidmq.engine.simulation.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Commands on lists. In a shrunken store a chunk holds four items, so most of any list is on disk. */
public final class ListSteps {
    static final List<String> KEYS = List.of("l0", "l1");

    private ListSteps() {}

    public static KeyStep any(World world, KeysModel model) {
        String list = world.pick(KEYS);
        Side side = world.pick(List.of(Side.values()));
        List<?> items = (List<?>) model.values.getOrDefault(list, List.of());
        int index = world.random.nextInt(items.size() + 1);
        return switch (index == items.size() ? 0 : world.random.nextInt(13)) {
            case 5, 6 -> pop(list, side, 1 + world.random.nextInt(6));
            case 7, 8 -> move(list, side, world.pick(KEYS), world.pick(List.of(Side.values())));
            case 9 -> set(list, index, KeyStep.newValue(world));
            case 10 -> insert(list, index, KeyStep.newValue(world));
            case 11 -> remove(list, side, (String) items.get(index));
            case 12 -> trim(list, world.random.nextInt(3), Math.max(index, items.size() - 7));
            default ->
                push(
                        list,
                        side,
                        Stream.generate(() -> KeyStep.newValue(world))
                                .limit(1 + world.random.nextInt(8))
                                .toList());
        };
    }

    private static KeyStep push(String list, Side side, List<String> values) {
        return new KeyStep(
                "push " + list + " " + side + " " + values,
                true,
                keys -> {
                    values.forEach(value -> keys.lists().push(key(list), side, bytesOf(value)));
                    return keys.lists().size(key(list));
                },
                model -> {
                    values.forEach(value -> add(model.list(list), side, value));
                    return model.list(list).size();
                });
    }

    private static KeyStep pop(String list, Side side, int count) {
        return new KeyStep(
                "pop " + list + " " + side + " " + count,
                false,
                keys -> namesOf(keys.lists().pop(key(list), side, count)),
                model -> {
                    List<String> taken = new ArrayList<>();
                    while (taken.size() < count && !model.list(list).isEmpty()) {
                        taken.add(take(model.list(list), side));
                    }
                    return taken;
                });
    }

    private static KeyStep move(String list, Side from, String target, Side to) {
        return new KeyStep(
                "move " + list + " " + from + " " + target + " " + to,
                false,
                keys -> nameOf(keys.lists().move(key(list), from, key(target), to)),
                model -> model.list(list).isEmpty() ? null : add(model.list(target), to, take(model.list(list), from)));
    }

    private static KeyStep set(String list, int index, String value) {
        return new KeyStep(
                "set " + list + " " + index + " " + value,
                true,
                keys -> keys.lists().set(key(list), index, bytesOf(value)),
                model -> index < model.list(list).size() && model.list(list).set(index, value) != null);
    }

    private static KeyStep insert(String list, int index, String value) {
        return new KeyStep(
                "insert " + list + " " + index + " " + value,
                true,
                keys -> keys.lists().insert(key(list), index, bytesOf(value)),
                model -> {
                    List<String> items = model.list(list);
                    if (!items.isEmpty()) {
                        items.add(Math.min(index, items.size()), value);
                    }
                    return items.size();
                });
    }

    private static KeyStep remove(String list, Side side, String value) {
        return new KeyStep(
                "remove " + list + " " + side + " " + value,
                false,
                keys -> keys.lists().remove(key(list), bytesOf(value), side, 1) == 1,
                model -> {
                    List<String> items = model.list(list);
                    int index = side == Side.LEFT ? items.indexOf(value) : items.lastIndexOf(value);
                    return index >= 0 && items.remove(index) != null;
                });
    }

    private static KeyStep trim(String list, int from, int to) {
        return new KeyStep(
                "trim " + list + " " + from + " " + to,
                false,
                keys -> {
                    keys.lists().trim(key(list), from, to);
                    return keys.lists().size(key(list));
                },
                model -> {
                    List<String> items = model.list(list);
                    items.subList(Math.min(to, items.size()), items.size()).clear();
                    items.subList(0, Math.min(from, items.size())).clear();
                    return items.size();
                });
    }

    private static String add(List<String> items, Side side, String value) {
        items.add(side == Side.LEFT ? 0 : items.size(), value);
        return value;
    }

    private static String take(List<String> items, Side side) {
        return items.remove(side == Side.LEFT ? 0 : items.size() - 1);
    }
}
