package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names in the log, once for each vhost, the queue arguments that have no effect, since a declaration has no way to
 * warn its client.
 */
public final class IgnoredArguments {
    private static final Logger LOG = LoggerFactory.getLogger(IgnoredArguments.class);

    private static final int MAX_LOGGED_ARGUMENTS = 32;

    private final Map<Vhost, Set<String>> byVhost = new WeakHashMap<>();

    void log(Mailbox made) {
        for (String argument : made.spec().ignoredArguments(made.rules())) {
            warnOnce(made, argument, "has no effect");
        }
    }

    /** Names the settings that a repeated declaration was allowed to give otherwise, and does not change. */
    void logChanges(QueueSpec received, Mailbox existing) {
        for (Setting setting : Setting.values()) {
            Value value = setting.in(received.arguments());
            if (value != null && !value.equals(setting.in(existing.spec().arguments()))) {
                warnOnce(existing, setting.argument(), "is not changed by declaring the queue again");
            }
        }
    }

    private void warnOnce(Mailbox mailbox, String argument, String problem) {
        Set<String> logged = byVhost.computeIfAbsent(mailbox.vhost(), absent -> new HashSet<>());
        if (logged.size() < MAX_LOGGED_ARGUMENTS && logged.add(argument)) {
            LOG.warn(
                    "{}",
                    Text.printable("The argument '" + argument + "' of " + mailbox.describe() + " " + problem
                            + "; it will not be named again for other queues"));
        }
    }
}
