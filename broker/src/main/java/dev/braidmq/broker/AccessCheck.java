package dev.braidmq.broker;

import dev.braidmq.broker.config.Printable;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.engine.access.User;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses a start after which nobody could come in, and says what to set. It runs on the engine thread. */
public final class AccessCheck {
    private static final Logger LOG = LoggerFactory.getLogger(AccessCheck.class);

    private AccessCheck() {}

    /** Checks an engine that has started, and has imported any definitions. */
    public static void require(Engine engine, Settings settings) throws StartupException {
        if (!engine.logins().letAnybodyIn()) {
            throw refusal(settings);
        }
        String named = settings.defaultUser();
        if (!engine.administrators().anyCanLogIn()) {
            LOG.warn("No administrator can log in; restart with --default-user and --default-pass to make one");
        } else if (named != null
                && engine.users().all().stream().map(User::name).noneMatch(named::equals)) {
            LOG.warn(
                    "The default user '{}' was not made, as the data has an administrator already; see braid user list",
                    Printable.escape(named));
        }
    }

    public static StartupException refusal(Settings settings) {
        String cause = settings.anonymousAccess() == AnonymousAccess.NOWHERE
                ? "the broker listens beyond loopback, where it needs a user other than guest, and it has none"
                : "the broker has no user with a password";
        String anonymous = settings.anonymousAccess().alwaysServes(true)
                ? ""
                : ", or pass --allow-anonymous loopback to serve this host's clients without credentials";
        return new StartupException(
                "nobody could log in: " + cause + "; set BRAID_DEFAULT_USER and BRAID_DEFAULT_PASS (--default-user and"
                        + " --default-pass) to make an administrator" + anonymous,
                null);
    }
}
