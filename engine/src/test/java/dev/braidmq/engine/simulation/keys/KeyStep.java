package dev.braidmq.engine.simulation.keys;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.simulation.model.KeysModel;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.value.Text;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * One command on keys, written twice: for the broker and for the model. Both must answer alike, in whatever state.
 *
 * @param adds whether a protocol would hold it back while publishers are blocked
 */
public record KeyStep(
        String label, boolean adds, Function<Keys, Object> onBroker, Function<KeysModel, Object> onModel) {
    /** Returns the name of a value, which is kept inline, by its address, or in parts. */
    static String newValue(World world) {
        int partBytes = world.options.partBytes();
        int maxBytes = world.oneIn(12) ? 3 * partBytes : world.oneIn(2) ? partBytes / 2 : 40;
        return world.nextNumber() + "/" + (16 + world.random.nextInt(maxBytes)) + ";";
    }

    /** A value repeats its name, up to the size that the name gives. */
    static byte[] bytesOf(String name) {
        int size = Integer.parseInt(name, name.indexOf('/') + 1, name.length() - 1, 10);
        return Arrays.copyOf(Text.encode(name.repeat(size / name.length() + 1)), size);
    }

    /** Checks every byte. */
    public static String nameOf(byte[] value) {
        if (value == null) {
            return null;
        }
        String text = Text.decode(value);
        String name = text.substring(0, text.indexOf(';') + 1);
        require(Arrays.equals(value, bytesOf(name)), "value %s is not intact", name);
        return name;
    }

    public static List<String> namesOf(List<byte[]> values) {
        return values.stream().map(KeyStep::nameOf).toList();
    }

    static Bytes key(String name) {
        return Bytes.of(name);
    }

    @Override
    public String toString() {
        return label;
    }
}
