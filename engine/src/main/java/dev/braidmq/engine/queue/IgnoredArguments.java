package dev.braidmq.engine.queue;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.value.Text;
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
        Set<String> logged = byVhost.computeIfAbsent(made.vhost(), absent -> new HashSet<>());
        for (String argument : made.spec().ignoredArguments()) {
            if (logged.size() < MAX_LOGGED_ARGUMENTS && logged.add(argument)) {
                LOG.warn(
                        "{}",
                        Text.printable("The argument '" + argument + "' of " + made.describe()
                                + " has no effect; it will not be named again for other queues"));
            }
        }
    }
}
