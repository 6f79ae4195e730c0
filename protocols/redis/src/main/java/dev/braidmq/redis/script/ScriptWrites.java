package dev.braidmq.redis.script;

import dev.braidmq.redis.connection.Command;
import dev.braidmq.redis.connection.CommandTable;
import dev.braidmq.redis.connection.Flag;
import dev.braidmq.redis.lua.Script;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Foretells what a script may write, from the commands that its text names in quotes. Nothing undoes half a script, so on a
 * disk that is low on space one that may add is refused before its first change, while one that only removes goes on.
 */
final class ScriptWrites {
    private static final Pattern QUOTED_WORD = Pattern.compile("[\"'\\[]([A-Za-z]{3,32})(?=[\"'\\]])");

    private ScriptWrites() {}

    static Script.Writes of(Script script, CommandTable commands) {
        String code = script.takeUnexaminedCode();
        if (code.isEmpty()) {
            return script.writes();
        }
        for (Matcher word = QUOTED_WORD.matcher(code); word.find(); ) {
            Command command = commands.find(new byte[][] {word.group(1).getBytes(StandardCharsets.US_ASCII)});
            if (command != null) {
                note(script, command);
            }
        }
        return script.writes();
    }

    /** Notes a command that a script calls. One whose name is computed is found out only so. */
    static void note(Script script, Command command) {
        if (command.is(Flag.ADDS)) {
            script.mayAlso(command.is(Flag.ENQUEUES) ? Script.Writes.ENQUEUES : Script.Writes.ADDS);
        }
    }
}
