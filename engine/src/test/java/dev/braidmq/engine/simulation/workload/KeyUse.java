package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.keys.KeyStep.nameOf;
import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.simulation.keys.KeyStep;
import dev.braidmq.engine.simulation.keys.ListSteps;
import dev.braidmq.engine.simulation.keys.OtherKeySteps;
import dev.braidmq.engine.simulation.keys.StreamSteps;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.KeysModel;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Uses the keyspace as Redis clients do: by single commands, which may wait for the disk, and by transactions. */
public final class KeyUse {
    private KeyUse() {}

    /** Steps that ran together, with the broker's answers. */
    record KeysEdited(List<KeyStep> steps, List<String> answers) implements Event {
        @Override
        public void applyTo(Model model) {
            for (int i = 0; i < answers.size(); i++) {
                model.keys.tidy(model.now.wallMillis());
                String expected = String.valueOf(steps.get(i).onModel().apply(model.keys));
                require(expected.equals(answers.get(i)), "%s should answer %s", steps.get(i), expected);
            }
            model.keys.tidy(model.now.wallMillis());
        }

        @Override
        public boolean isCompound() {
            return steps.size() > 2;
        }
    }

    /** All keys were read and then removed. */
    record KeysTaken(Map<String, String> contents) implements Event {
        @Override
        public void applyTo(Model model) {
            model.keys.tidy(model.now.wallMillis());
            Map<String, String> expected = model.keys.contents();
            require(expected.equals(contents), "the keys should be %s", expected);
            expected.keySet().forEach(model.keys::remove);
        }
    }

    static List<Operation> operations() {
        return List.of(new Operation(10, KeyUse::command), new Operation(2, KeyUse::transaction));
    }

    static void audit(Client client) {
        client.note(new KeysTaken(takeAll(client.keys, client.world)));
    }

    /** The count is of every vhost's keys, so they must all have gone. */
    public static void requireNoMemory(Keys keys) {
        require(keys.datasetBytes() == 0, "no keys take %d bytes", keys.datasetBytes());
    }

    public static Map<String, String> takeAll(Keys keys, World world) {
        Map<String, String> contents = new TreeMap<>();
        world.mayBlock = true;
        keys.begin(false);
        for (Bytes key : keys.scan(0, Integer.MAX_VALUE).names()) {
            contents.put(key.toString(), contents(keys, key) + " until " + keys.expiresMillis(key));
        }
        if (!keys.events().classes().equals(EventClasses.NONE)) {
            contents.put(KeysModel.NOTIFICATIONS, keys.events().classes() + " until 0");
            keys.events().setClasses(EventClasses.NONE);
        }
        keys.flush();
        keys.end();
        world.mayBlock = false;
        return contents;
    }

    /** A command that waited for the disk runs again before its client's next. */
    private static void command(Client client, Model model) {
        KeyStep step = client.waitingStep != null ? client.waitingStep : anyStep(client.world, model);
        client.waitingStep = null;
        run(client, List.of(step), true);
    }

    private static void transaction(Client client, Model model) {
        List<KeyStep> steps = new ArrayList<>();
        for (int count = 2 + client.world.random.nextInt(4); count > 0; count--) {
            steps.add(anyStep(client.world, model));
        }
        run(client, steps, false);
    }

    private static KeyStep anyStep(World world, Model model) {
        return switch (world.random.nextInt(4)) {
            case 0 -> StreamSteps.any(world, model.keys);
            case 1 -> OtherKeySteps.any(world);
            default -> ListSteps.any(world, model.keys);
        };
    }

    /** A step that cannot read changes nothing and ends the run, whose earlier steps stand. */
    private static void run(Client client, List<KeyStep> steps, boolean mayWait) {
        if (!client.mayPublish() && steps.stream().anyMatch(KeyStep::adds)) {
            return;
        }
        List<String> answers = new ArrayList<>();
        client.world.mayBlock = true;
        client.keys.begin(mayWait);
        try {
            steps.forEach(step -> answers.add(String.valueOf(step.onBroker().apply(client.keys))));
        } catch (NotLoaded absent) {
            client.world.coverage.hit("keys not loaded");
            client.waitingStep = steps.get(0);
            absent.load(() -> {});
        } catch (KeyspaceException e) {
            client.unreadable(e.text());
        } finally {
            client.world.mayBlock = false;
        }
        client.keys.end();
        if (!answers.isEmpty()) {
            client.note(new KeysEdited(steps, answers));
        }
    }

    /** Returns what a key holds, in the model's form. */
    private static Object contents(Keys keys, Bytes key) {
        return switch (keys.type(key)) {
            case LIST -> KeyStep.namesOf(keys.lists().range(key, 0, Long.MAX_VALUE));
            case STREAM -> StreamSteps.contents(keys);
            case STRING -> nameOf(keys.strings().get(key));
            case HASH ->
                members(keys.hashes().names(key), field -> nameOf(keys.hashes().get(key, field)));
            case SET -> members(keys.sets().names(key), member -> "");
            case ZSET ->
                members(
                        keys.sortedSets().names(key),
                        member -> keys.sortedSets().find(key, member).score());
        };
    }

    private static Map<String, Object> members(List<Bytes> names, Function<Bytes, Object> valueOf) {
        Map<String, Object> members = new TreeMap<>();
        names.forEach(name -> members.put(name.toString(), valueOf.apply(name)));
        return members;
    }
}
