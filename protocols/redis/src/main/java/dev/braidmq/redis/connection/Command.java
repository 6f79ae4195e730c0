package dev.braidmq.redis.connection;

import org.jspecify.annotations.Nullable;

/** An entry of the command table. */
public final class Command {
    /** Carries out a command. It writes one reply, or throws a RedisException. */
    public interface Handler {
        void run(Call call);
    }

    /** In lower case. A subcommand's is like {@code client|list}. */
    public final String name;

    /** The number of arguments, the name included. If negative, it is the least number. */
    public final int arity;

    public final KeyPositions keys;
    final Handler handler;

    public @Nullable CommandTable subcommands;

    /** Small, and unlike that of any other command or subcommand. Its table gives it. */
    int number;

    private final int flags;

    Command(String name, int arity, KeyPositions keys, Handler handler, Flag... flags) {
        this.name = name;
        this.arity = arity;
        this.keys = keys;
        this.handler = handler;
        int bits = 0;
        for (Flag flag : flags) {
            bits |= bit(flag);
        }
        this.flags = bits;
    }

    public boolean is(Flag flag) {
        return (flags & bit(flag)) != 0;
    }

    public boolean accepts(int argumentCount) {
        return arity < 0 ? argumentCount >= -arity : argumentCount == arity;
    }

    /** Returns the word by which its table finds it. */
    String word() {
        return name.substring(name.indexOf('|') + 1);
    }

    @SuppressWarnings("EnumOrdinal") // The bits are never stored.
    private static int bit(Flag flag) {
        return 1 << flag.ordinal();
    }
}
