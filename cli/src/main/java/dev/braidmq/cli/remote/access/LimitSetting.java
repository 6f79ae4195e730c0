package dev.braidmq.cli.remote.access;

import dev.braidmq.cli.api.Api;
import dev.braidmq.cli.api.RemoteCommand;
import java.util.List;
import java.util.Map;

/** Sets and lifts the limits of a vhost or a user. */
final class LimitSetting {
    static final String NONE = "none";

    private LimitSetting() {}

    /** Checks all that was typed before it changes any. The path is that of the limits of what is described. */
    static void apply(RemoteCommand command, String what, String path, List<String> known, Map<String, String> typed) {
        typed.forEach((name, value) -> {
            if (!known.contains(name)) {
                throw command.mistake("there is no limit '" + name + "'; use " + String.join(" or ", known));
            } else if (!value.equals(NONE) && !value.matches("\\d{1,18}")) {
                throw command.mistake(name + " must be a whole number or " + NONE + ", not '" + value + "'");
            }
        });
        typed.forEach((name, value) -> {
            if (value.equals(NONE)) {
                command.api().send("DELETE", path + Api.parts(name), null);
            } else {
                command.api().put(path + Api.parts(name), Api.object().put("value", Long.parseLong(value)));
            }
        });
        command.reportDone("Updated the limits of " + what + ".");
    }
}
