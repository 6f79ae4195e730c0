package dev.braidmq.redis.server;

import static dev.braidmq.redis.connection.KeyPositions.NONE;

import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Command;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Flag;
import dev.braidmq.redis.wire.RedisException;
import dev.braidmq.redis.wire.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** COMMAND, which describes the command table. */
public final class CommandInfoCommands {
    private CommandInfoCommands() {}

    public static void addTo(CommandTable table) {
        table.add("command", -1, NONE, call -> describe(table.all(), call.reply));
        table.add(
                "command|count", 2, NONE, call -> call.reply.integer(table.all().size()));
        table.add("command|list", 2, NONE, call -> list(table, call.reply));
        table.add("command|info", -2, NONE, call -> info(table, call));
        table.add("command|getkeys", -3, NONE, call -> getKeys(table, call));
        // redis-cli asks for this at its start, and manages without.
        table.add("command|docs", -2, NONE, call -> call.reply.map(0));
    }

    private static void list(CommandTable table, Reply reply) {
        List<Command> commands = new ArrayList<>(table.all());
        table.all().forEach(command -> commands.addAll(subcommandsOf(command)));
        reply.array(commands.size());
        commands.forEach(command -> reply.bulk(command.name));
    }

    private static void info(CommandTable table, Call call) {
        if (call.count() == 2) {
            describe(table.all(), call.reply);
            return;
        }
        call.reply.array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            byte[][] words =
                    Arrays.stream(call.word(i).split("\\|", 2)).map(Call::ascii).toArray(byte[][]::new);
            describe(table.find(words), call.reply);
        }
    }

    private static void getKeys(CommandTable table, Call call) {
        byte[][] request = Arrays.copyOfRange(call.arguments, 2, call.count());
        Command command = table.find(request);
        if (command == null) {
            throw RedisException.error("Invalid command specified");
        }
        if (command.keys.equals(NONE)) {
            throw RedisException.error("The command has no key arguments");
        }
        if (!command.accepts(request.length)) {
            throw RedisException.error("Invalid number of arguments specified for command");
        }
        call.reply.bulks(command.keys.find(request));
    }

    private static void describe(List<Command> commands, Reply reply) {
        reply.array(commands.size());
        commands.forEach(command -> describe(command, reply));
    }

    private static void describe(@Nullable Command command, Reply reply) {
        if (command == null) {
            reply.nil();
            return;
        }
        List<String> flags = new ArrayList<>();
        for (Flag flag : Flag.values()) {
            if (flag.shown != null && command.is(flag)) {
                flags.add(flag.shown);
            }
        }
        if (command.keys.areMovable()) {
            flags.add("movablekeys");
        }
        reply.array(10);
        reply.bulk(command.name);
        reply.integer(command.arity);
        reply.set(flags.size());
        flags.forEach(reply::status);
        reply.integer(command.keys.first());
        reply.integer(command.keys.last());
        reply.integer(command.keys.step());
        // There are no access categories, tips or key specifications.
        reply.set(0);
        reply.set(0);
        reply.set(0);
        describe(subcommandsOf(command), reply);
    }

    private static List<Command> subcommandsOf(Command command) {
        return command.subcommands == null ? List.of() : command.subcommands.all();
    }
}
