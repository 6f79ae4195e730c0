package dev.braidmq.redis.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.value.Text;
import dev.braidmq.redis.stats.VhostStats;
import dev.braidmq.redis.wire.Numbers;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** One run of a command: who sent it, its arguments, of which the name is number 0, and where its answer goes. */
public final class Call {
    /** How much of an argument an error repeats. */
    public static final int QUOTED_BYTES = 128;

    public final Client client;
    public final Command command;
    public final byte[][] arguments;
    public final Reply reply;

    /** Whether it runs inside a transaction or a script, and so cannot wait for anything. */
    public final boolean nested;

    public Call(Client client, Command command, byte[][] arguments, Reply reply, boolean nested) {
        this.client = client;
        this.command = command;
        this.arguments = arguments;
        this.reply = reply;
        this.nested = nested;
    }

    /** Whether the bytes are a word, which is given in lower case, in either case. */
    public static boolean spells(byte[] bytes, String word) {
        if (bytes.length != word.length()) {
            return false;
        }
        for (int i = 0; i < bytes.length; i++) {
            int letter = bytes[i];
            if ((letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter) != word.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Returns a string of one character for each byte, which {@link #ascii} turns back. */
    public static String raw(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    public static byte[] ascii(String text) {
        return text.getBytes(ISO_8859_1);
    }

    public static String excerpt(byte[] bytes, int maxBytes) {
        return Text.decode(bytes.length > maxBytes ? Arrays.copyOf(bytes, maxBytes) : bytes);
    }

    public Keys keys() {
        return client.keys();
    }

    /** Whether a key is there. It throws if the key holds another type. */
    public boolean exists(Bytes key, KeyType type) {
        KeyType held = keys().type(key);
        if (held != null && held != type) {
            throw Errors.wrongType();
        }
        return held != null;
    }

    /** Emits a keyspace event of the command's first key. */
    public void emit(KeyEvent event) {
        if (keys().events().isOn(event)) {
            emit(event, key(1));
        }
    }

    public void emit(KeyEvent event, Bytes key) {
        keys().events().emit(event, key);
    }

    /** Emits an event that has taken something from a key, and then {@code del} if the key went with it. */
    public void emitRemoval(KeyEvent event, Bytes key) {
        keys().events().emitRemoval(event, key);
    }

    /** Counts each key that a read has named as a hit or a miss, and emits {@code keymiss} for the misses. */
    void noteReads() {
        if (!command.is(Flag.READ) || command.keys.equals(KeyPositions.NONE)) {
            return;
        }
        if (command.keys.equals(KeyPositions.ONE) || arguments.length == 2) {
            noteRead(arguments[1], keys().statistics().foundLast());
        } else {
            command.keys
                    .find(arguments)
                    .forEach(key -> noteRead(key, keys().statistics().finds(Bytes.of(key))));
        }
    }

    private void noteRead(byte[] key, boolean isThere) {
        VhostStats stats = client.vhostClients().stats;
        if (isThere) {
            stats.hitCount++;
            return;
        }
        stats.missCount++;
        if (keys().events().isOn(KeyEvent.KEYMISS)) {
            emit(KeyEvent.KEYMISS, Bytes.of(key));
        }
    }

    public int count() {
        return arguments.length;
    }

    public byte[] bytes(int index) {
        if (index >= arguments.length) {
            throw RedisException.syntax();
        }
        return arguments[index];
    }

    /** Returns an argument as a key, a field or a member. */
    public Bytes key(int index) {
        return Bytes.of(bytes(index));
    }

    /** Returns the fields or members to be stored, so that one that is too large is refused before anything changes. */
    public List<Bytes> members(int first, int step) {
        List<Bytes> members = new ArrayList<>();
        for (int i = first; i < arguments.length; i += step) {
            if (arguments[i].length > Keys.MAX_MEMBER_BYTES) {
                throw Errors.unforeseen("a field or member may have at most " + Keys.MAX_MEMBER_BYTES + " bytes");
            }
            members.add(key(i));
        }
        return members;
    }

    public List<Bytes> keysFrom(int first, int end) {
        List<Bytes> keys = new ArrayList<>(end - first);
        for (int i = first; i < end; i++) {
            keys.add(key(i));
        }
        return keys;
    }

    /** Whether there is such an argument, and it is this word. */
    public boolean is(int index, String word) {
        return index < arguments.length && spells(arguments[index], word);
    }

    /** Returns an option in lower case, to switch on. */
    public String word(int index) {
        return quote(index).toLowerCase(Locale.ROOT);
    }

    /** Returns an argument, or its beginning, for an error to repeat. */
    public String quote(int index) {
        return excerpt(bytes(index), QUOTED_BYTES);
    }

    public long integer(int index) {
        return integer(index, Numbers.NOT_AN_INTEGER);
    }

    public long integer(int index, String complaint) {
        return Numbers.parseLong(bytes(index), complaint);
    }

    /** Has one complaint both for what is no integer and for one that is too small. */
    public long atLeast(int index, long min, String complaint) {
        long value = integer(index, complaint);
        if (value < min) {
            throw RedisException.error(complaint);
        }
        return value;
    }

    public long between(int index, long min, long max) {
        long value = integer(index);
        if (value < min || value > max) {
            throw RedisException.error("value is out of range, value must between " + min + " and " + max);
        }
        return value;
    }

    public long notNegative(int index) {
        return atLeast(index, 0, "value is out of range, must be positive");
    }

    public double decimal(int index, String complaint) {
        double value = Numbers.parseDouble(bytes(index));
        if (Double.isNaN(value)) {
            throw RedisException.error(complaint);
        }
        return value;
    }

    public RedisException wrongArity() {
        return RedisException.arity(command.name);
    }

    /** Returns the error for a subcommand whose options make no sense. */
    public RedisException wrongOptions() {
        return RedisException.error("unknown subcommand or wrong number of arguments for '" + quote(1) + "'. Try "
                + word(0).toUpperCase(Locale.ROOT) + " HELP.");
    }
}
