package dev.braidmq.redis.script;

import dev.braidmq.redis.connection.Call;
import dev.braidmq.redis.connection.Command;
import java.util.Set;

/**
 * Recognises the first write of a script that deletes jobs. Its text does not show that, as it may also add: BullMQ's scripts emit
 * events, and release the parent of a job that they remove.
 */
final class Deletions {
    private static final Set<String> COMMANDS = Set.of(
            "del",
            "unlink",
            "hdel",
            "srem",
            "zrem",
            "zremrangebyrank",
            "zremrangebyscore",
            "zremrangebylex",
            "lrem",
            "ltrim",
            "xdel",
            "xtrim");

    private Deletions() {}

    /** Whether a request drops something, as opposed to handing it out. An item is blanked to be removed with others. */
    static boolean deletes(Command command, byte[][] request) {
        return COMMANDS.contains(command.name) || (command.name.equals("lset") && request[3].length == 0);
    }

    /** Whether it pauses a BullMQ queue, as {@code obliterate} does first, or ends a {@code clean} that has found nothing. */
    static boolean isNote(Command command, byte[][] request) {
        return switch (command.name) {
            case "hset" ->
                request.length == 4
                        && Call.spells(request[2], "paused")
                        && Call.raw(request[1]).endsWith(":meta");
            case "xadd" ->
                request.length <= 7
                        && (Call.spells(request[4], "cleaned") || Call.spells(request[4], "paused"))
                        && Call.raw(request[1]).endsWith(":events");
            default -> false;
        };
    }
}
