package dev.braidmq.redis.connection;

import java.util.Arrays;

/** Takes passwords out of the commands that MONITOR and SLOWLOG show. */
final class Passwords {
    private Passwords() {}

    /** Returns the arguments, in which all from the first that may be a password give way to one word. */
    static byte[][] hide(Call call) {
        int shownCount = switch (call.command.name) {
            case "auth" -> 1;
            case "hello" -> call.is(1, "2") || call.is(1, "3") ? 2 : 1;
            case "sentinel" -> 3;
            case "config|set" -> untilSecretSetting(call);
            default -> call.count();
        };
        if (shownCount >= call.count()) {
            return call.arguments;
        }
        byte[][] shown = Arrays.copyOf(call.arguments, shownCount + 1);
        shown[shownCount] = Call.ascii("(redacted)");
        return shown;
    }

    /** Braid refuses Redis's requirepass, masterauth and their like, but a client may still have sent a real password. */
    private static int untilSecretSetting(Call call) {
        for (int i = 2; i < call.count(); i++) {
            if (call.word(i).endsWith("pass") || call.word(i).endsWith("auth")) {
                return i + 1;
            }
        }
        return call.count();
    }
}
