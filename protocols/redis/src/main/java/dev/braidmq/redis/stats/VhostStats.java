package dev.braidmq.redis.stats;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the Redis clients of one vhost have done since the start, or since CONFIG RESETSTAT. */
public final class VhostStats {
    /** Scripts choose their own codes. Errors with any further one count as ERR. */
    private static final int MAX_ERROR_CODES = 128;

    private static final Pattern ERROR_CODE = Pattern.compile("([A-Za-z0-9_-]{1,32}) ");

    public final SlowLog slowLog;

    public long connectionCount;
    public long hitCount;
    public long missCount;

    /** Clients report their traffic only when they leave or are asked to. */
    public long inputBytes;

    public long outputBytes;

    private final Map<String, Long> errors = new TreeMap<>();
    private @Nullable CommandStats[] commands = {};

    public VhostStats(SlowLog.Total slowLogs) {
        this.slowLog = new SlowLog(slowLogs);
    }

    /** Returns the counts of a command, which has a small number of its own. */
    public CommandStats of(int number, String name) {
        if (number >= commands.length) {
            commands = Arrays.copyOf(commands, number + 1);
        }
        CommandStats stats = commands[number];
        if (stats == null) {
            stats = new CommandStats(name);
            commands[number] = stats;
        }
        return stats;
    }

    /** Returns those that have been sent, by name. */
    public List<CommandStats> commands() {
        return Arrays.stream(commands)
                .filter(Objects::nonNull)
                .sorted(Comparator.comparing(stats -> stats.name))
                .toList();
    }

    /** Counts an error reply by its first word. */
    public void countError(String text) {
        Matcher code = ERROR_CODE.matcher(text);
        boolean hasOwnCount =
                code.lookingAt() && (errors.size() < MAX_ERROR_CODES || errors.containsKey(code.group(1)));
        errors.merge(hasOwnCount ? code.group(1) : "ERR", 1L, Long::sum);
    }

    public Map<String, Long> errors() {
        return Collections.unmodifiableMap(errors);
    }

    /** Begins all counts anew. The slow log stays. */
    public void reset() {
        Arrays.fill(commands, null);
        errors.clear();
        connectionCount = 0;
        hitCount = 0;
        missCount = 0;
        inputBytes = 0;
        outputBytes = 0;
    }
}
