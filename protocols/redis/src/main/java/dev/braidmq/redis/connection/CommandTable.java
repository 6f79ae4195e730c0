package dev.braidmq.redis.connection;

import dev.braidmq.redis.wire.RedisException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds a command by the bytes of its name, in either case, without making a string of them. */
public final class CommandTable {
    private static final int SLOTS = 1024;
    private static final int MAX_NAME_BYTES = 32;

    private final List<Command> all = new ArrayList<>();
    private final @Nullable Command[] slots = new Command[SLOTS];
    private final @Nullable String[] words = new String[SLOTS];

    /** The table of the commands, if this is one of subcommands. */
    private @Nullable CommandTable parent;

    private int nextNumber;

    /** Adds a command, or a subcommand that is named like {@code client|list}. */
    public void add(String name, int arity, KeyPositions keys, Command.Handler handler, Flag... flags) {
        Command command = new Command(name, arity, keys, handler, flags);
        int bar = name.indexOf('|');
        (bar < 0 ? this : subcommandsOf(name.substring(0, bar))).insert(command);
    }

    public List<Command> all() {
        return all;
    }

    /** Returns the command or subcommand that a request names, or null. The arity is not checked. */
    public @Nullable Command find(byte[][] request) {
        Command command = named(request[0]);
        CommandTable subcommands = command == null ? null : command.subcommands;
        return subcommands == null || request.length == 1 ? command : subcommands.named(request[1]);
    }

    @Nullable
    Command named(byte[] name) {
        if (name.length > MAX_NAME_BYTES) {
            return null;
        }
        for (int slot = hash(name); ; slot = (slot + 1) % SLOTS) {
            String word = words[slot];
            if (word == null || Call.spells(name, word)) {
                return slots[slot];
            }
        }
    }

    /** Returns the error for a request that {@link #find} has found nothing for. */
    RedisException unknown(byte[][] request) {
        Command container = named(request[0]);
        if (container != null) {
            return RedisException.error("unknown subcommand '" + Call.excerpt(request[1], Call.QUOTED_BYTES) + "'. Try "
                    + container.name.toUpperCase(Locale.ROOT) + " HELP.");
        }
        StringBuilder quoted = new StringBuilder();
        for (int i = 1; i < request.length && quoted.length() < Call.QUOTED_BYTES; i++) {
            String excerpt = Call.excerpt(request[i], Call.QUOTED_BYTES - quoted.length());
            quoted.append('\'').append(excerpt).append("' ");
        }
        return RedisException.error("unknown command '" + Call.excerpt(request[0], Call.QUOTED_BYTES)
                + "', with args beginning with: " + quoted);
    }

    private CommandTable subcommandsOf(String name) {
        Command container = named(Call.ascii(name));
        if (container == null) {
            container = new Command(name, -2, KeyPositions.NONE, call -> {
                throw RedisException.arity(name);
            });
            insert(container);
        }
        if (container.subcommands == null) {
            CommandTable table = new CommandTable();
            table.parent = this;
            table.insert(new Command(name + "|help", 2, KeyPositions.NONE, call -> table.help(name, call)));
            container.subcommands = table;
        }
        return container.subcommands;
    }

    private void help(String container, Call call) {
        call.reply.array(all.size() + 1);
        call.reply.status(container.toUpperCase(Locale.ROOT) + " <subcommand> [<arg> ...]. Subcommands are:");
        all.forEach(command -> call.reply.status(command.word().toUpperCase(Locale.ROOT)));
    }

    private void insert(Command command) {
        byte[] word = Call.ascii(command.word());
        if (named(word) != null) {
            throw new IllegalStateException(command.name + " is in the table twice");
        }
        int slot = hash(word);
        while (words[slot] != null) {
            slot = (slot + 1) % SLOTS;
        }
        words[slot] = command.word();
        slots[slot] = command;
        all.add(command);
        command.number = (parent == null ? this : parent).nextNumber++;
    }

    private static int hash(byte[] name) {
        int hash = 0;
        for (byte letter : name) {
            hash = 31 * hash + (letter | 0x20);
        }
        return (hash ^ hash >>> 10) & (SLOTS - 1);
    }
}
