package dev.braidmq.engine;

import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.access.AnonymousAccess;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.User;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says who may come in from where, given the settings and the users, and keeps an administrator among them. */
final class AccessRules {
    private static final Logger LOG = LoggerFactory.getLogger(AccessRules.class);
    private static final String SECURED = "the broker has been secured; log in with a user's password";

    private final AccessOptions options;
    private final State state;

    /**
     * Whether each hash that guest has had is of the default password. A slow one that was stored earlier or imported is
     * checked on the engine thread, once, since the answer decides the command at hand.
     */
    private final Map<PasswordHash, Boolean> isDefault = new WeakHashMap<>();

    AccessRules(AccessOptions options, State state) {
        this.options = options;
        this.state = state;
    }

    /** Whether a client is served that has no credentials, or only guest's default ones. */
    boolean servesAnonymous(boolean fromLoopback) {
        return options.anonymous().alwaysServes(fromLoopback)
                || (fromLoopback && options.anonymous() == AnonymousAccess.LOOPBACK_UNTIL_SECURED && !isSecured());
    }

    /** Whether a user may log in from somewhere with a password or secret, if that is the right one. */
    boolean serves(String name, String secret, boolean fromLoopback) {
        if (User.isDefaultLogin(name, secret)) {
            return servesAnonymous(fromLoopback);
        }
        return !name.equals(User.GUEST) || servesGuest(fromLoopback);
    }

    /** Refuses someone who proved nothing, if the broker has been secured since they were let in. */
    void requireStillServed(Principal principal) {
        if (!stillServes(principal)) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, SECURED);
        }
    }

    /** Ends the sessions of those who proved nothing, if the broker has been secured. */
    void review(Collection<Session> sessions) {
        List.copyOf(sessions).stream()
                .filter(session -> !stillServes(session.principal))
                .forEach(session -> session.terminate(SECURED));
    }

    /** Whether someone who logged in earlier would be served from somewhere now. */
    boolean serves(Principal principal, boolean fromLoopback) {
        return principal.provedNothing()
                ? servesAnonymous(fromLoopback)
                : !principal.name().equals(User.GUEST) || servesGuest(fromLoopback);
    }

    /** Spares the check of a hash of guest's whose password is at hand. */
    void hashed(String name, String password, PasswordHash hash) {
        if (name.equals(User.GUEST)) {
            isDefault.put(hash, User.isDefaultLogin(name, password));
        }
    }

    boolean isSecured() {
        User guest = state.users.get(User.GUEST);
        return guest == null || !hasDefaultPassword(guest);
    }

    boolean letsAnybodyIn() {
        return (state.vhosts.containsKey(Vhost.DEFAULT) && servesAnonymous(true))
                || state.users.values().stream().anyMatch(user -> canLogIn(user) || canSign(user));
    }

    boolean hasAdministrator() {
        return hasAdministrator(state.users.values());
    }

    /** Refuses to set some users, if that would leave no administrator who can log in. */
    void requireAdministratorAfter(Collection<User> changed) {
        Map<String, User> after = new HashMap<>(state.users);
        changed.forEach(user -> after.put(user.name(), user));
        if (hasAdministrator(after.values())) {
            return;
        }
        List<String> last = state.users.values().stream()
                .filter(this::canAdminister)
                .map(user -> "'" + user.name() + "'")
                .toList();
        if (!last.isEmpty()) {
            throw Refusal.precondition("that would leave no administrator who can log in, as there is none but "
                    + String.join(", ", last) + "; first give another user a password and the tag administrator");
        }
    }

    /** Warns if some users that are about to be set open a secured broker, as an export of an open one does. */
    void warnIfOpenedBy(Collection<User> changed) {
        if (options.anonymous() == AnonymousAccess.LOOPBACK_UNTIL_SECURED
                && !state.users.isEmpty()
                && changed.stream().anyMatch(user -> user.name().equals(User.GUEST) && hasDefaultPassword(user))
                && isSecured()) {
            LOG.warn("The broker is no longer secured: guest has the password guest, so this host's clients need no"
                    + " credentials; delete guest, and take it out of any definitions file");
        }
    }

    private boolean stillServes(Principal principal) {
        return !principal.provedNothing() || servesAnonymous(true);
    }

    private boolean hasAdministrator(Collection<User> users) {
        return users.stream().anyMatch(this::canAdminister);
    }

    private boolean canAdminister(User user) {
        return user.tags().contains(User.ADMINISTRATOR) && canLogIn(user);
    }

    private boolean canLogIn(User user) {
        if (user.password() == null || !user.name().equals(User.GUEST)) {
            return user.password() != null;
        }
        return servesGuest(options.listensOnLoopback())
                && (options.anonymous() != AnonymousAccess.NOWHERE || !hasDefaultPassword(user));
    }

    private boolean canSign(User user) {
        String secret = state.secrets.get(user.name());
        return secret != null && serves(user.name(), secret, options.listensOnLoopback());
    }

    /** As in RabbitMQ, no password takes guest beyond loopback. */
    private boolean servesGuest(boolean fromLoopback) {
        return fromLoopback || options.anonymous() == AnonymousAccess.ANYWHERE;
    }

    private boolean hasDefaultPassword(User guest) {
        PasswordHash stored = guest.password();
        return stored != null && isDefault.computeIfAbsent(stored, hash -> hash.matches(User.GUEST));
    }
}
