package dev.braidmq.engine.simulation.keys;

import static dev.braidmq.engine.simulation.keys.KeyStep.bytesOf;
import static dev.braidmq.engine.simulation.keys.KeyStep.key;

import dev.braidmq.engine.keyspace.StringDraft;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.simulation.model.KeysModel;
import dev.braidmq.engine.simulation.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Commands on strings, hashes, sets and sorted sets, and on keys of any type. */
public final class OtherKeySteps {
    private static final List<String> ALL_KEYS = List.of("l0", "l1", StreamSteps.KEY, "text", "hash", "set", "zset");

    private OtherKeySteps() {}

    public static KeyStep any(World world) {
        String member = "m" + world.random.nextInt(6);
        return switch (world.random.nextInt(19)) {
            case 0, 1 -> setString(KeyStep.newValue(world));
            case 2, 3, 4 -> setField(member, KeyStep.newValue(world));
            case 5, 6 -> addMember(member);
            case 7, 8 -> setScore(member, world.random.nextInt(4));
            case 9, 10, 11 -> removeMember(world.pick(List.of("hash", "set", "zset")), member);
            case 12, 13 -> expire(world.pick(ALL_KEYS), timeToLiveMillis(world));
            case 14 -> remove(world.pick(ALL_KEYS));
            case 15, 16 -> rewriteByte(world.random.nextInt(1 << 20));
            case 17 -> setNotifications(world.pick(List.of("xE", "AK")));
            default -> replaceList(world.oneIn(3));
        };
    }

    private static KeyStep setString(String value) {
        return new KeyStep(
                "set text " + value,
                true,
                keys -> {
                    keys.strings().set(key("text"), bytesOf(value), false);
                    return true;
                },
                model -> {
                    model.remove("text");
                    return model.values.put("text", value) == null;
                });
    }

    /** The string keeps its value, but is then made of parts of different ages, all of which must stay alive. */
    private static KeyStep rewriteByte(int place) {
        return new KeyStep(
                "rewrite text at " + place,
                true,
                keys -> {
                    StringDraft text = keys.strings().draft(key("text"));
                    if (text.exists()) {
                        int offset = place % text.length();
                        text.write(offset, new byte[] {(byte) text.byteAt(offset)});
                        text.save();
                    }
                    return text.exists();
                },
                model -> model.values.containsKey("text"));
    }

    private static KeyStep setNotifications(String letters) {
        return new KeyStep(
                "notify " + letters,
                false,
                keys -> {
                    EventClasses old = keys.events().classes();
                    keys.events().setClasses(EventClasses.parse(letters));
                    return old;
                },
                model -> Objects.toString(model.values.put(KeysModel.NOTIFICATIONS, letters), ""));
    }

    private static KeyStep setField(String field, String value) {
        return new KeyStep(
                "set field " + field + " " + value,
                true,
                keys -> keys.hashes().set(key("hash"), key(field), bytesOf(value)),
                model -> model.members("hash").put(field, value) == null);
    }

    private static KeyStep addMember(String member) {
        return new KeyStep(
                "add member " + member,
                true,
                keys -> keys.sets().add(key("set"), key(member)),
                model -> model.members("set").put(member, "") == null);
    }

    private static KeyStep setScore(String member, double score) {
        return new KeyStep(
                "set score " + member + " " + score,
                true,
                keys -> keys.sortedSets().put(key("zset"), key(member), score) == null,
                model -> model.members("zset").put(member, String.valueOf(score)) == null);
    }

    private static KeyStep removeMember(String name, String member) {
        return new KeyStep(
                "remove " + name + " " + member,
                false,
                keys -> (name.equals("hash") ? keys.hashes() : name.equals("set") ? keys.sets() : keys.sortedSets())
                        .remove(key(name), key(member)),
                model -> model.members(name).remove(member) != null);
    }

    /** No client can tell whether a key that expired before the clock was set back has been removed, so no model can. */
    private static long timeToLiveMillis(World world) {
        return (world.setsClockBack ? 1L << 40 : 1) + world.random.nextInt(world.oneIn(2) ? 500 : 60_000);
    }

    private static KeyStep expire(String name, long afterMillis) {
        return new KeyStep(
                "expire " + name + " " + afterMillis,
                false,
                keys -> {
                    keys.expireAt(key(name), keys.nowMillis() + afterMillis);
                    return keys.expiresMillis(key(name));
                },
                model -> {
                    if (model.values.containsKey(name)) {
                        model.expiries.put(name, model.nowMillis + afterMillis);
                    }
                    return model.expiries.getOrDefault(name, 0L);
                });
    }

    private static KeyStep remove(String name) {
        return new KeyStep("remove " + name, false, keys -> keys.remove(key(name)), model -> model.remove(name));
    }

    /** A copy shares its chunks with the original, so either must keep them alive. */
    private static KeyStep replaceList(boolean renames) {
        return new KeyStep(
                renames ? "rename l0 l1" : "copy l0 l1",
                true,
                keys -> {
                    if (renames) {
                        keys.move(key("l0"), 0, key("l1"));
                    } else {
                        keys.copy(key("l0"), 0, key("l1"));
                    }
                    return keys.lists().size(key("l1"));
                },
                model -> {
                    if (model.values.containsKey("l0")) {
                        model.values.put("l1", new ArrayList<>(model.list("l0")));
                        model.expiries.compute("l1", (name, old) -> model.expiries.get("l0"));
                    }
                    if (renames) {
                        model.remove("l0");
                    }
                    return model.list("l1").size();
                });
    }
}
