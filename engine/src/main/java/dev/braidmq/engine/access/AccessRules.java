package dev.braidmq.engine.access;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says who may come in from where, given the settings and the users, and keeps an administrator among them. */
public final class AccessRules {

    private static final Logger LOG = LoggerFactory.getLogger(AccessRules.class);
    public static final String SECURED = "the broker has been secured; log in with a user's password";

    private final AccessOptions options;
    private final UserTable users;
    private final VhostTable vhosts;

    /**
     * Whether each hash that guest has had is of the default password. A slow one that was stored earlier or imported is
     * checked on the engine thread, once, since the answer decides the command at hand.
     */
    private final Map<PasswordHash, Boolean> isDefault = new WeakHashMap<>();

    public AccessRules(AccessOptions options, UserTable users, VhostTable vhosts) {
        this.options = options;
        this.users = users;
        this.vhosts = vhosts;
    }

    /** Whether a client is served that has no credentials, or only guest's default ones. */
    boolean servesAnonymous(boolean fromLoopback) {
        return options.anonymous().alwaysServes(fromLoopback)
                || (fromLoopback && options.anonymous() == AnonymousAccess.LOOPBACK_UNTIL_SECURED && !isSecured());
    }

    /** Whether a user may log in from somewhere with a password or secret, if that is the right one. */
    public boolean serves(String name, String secret, boolean fromLoopback) {
        if (User.isDefaultLogin(name, secret)) {
            return servesAnonymous(fromLoopback);
        }
        return !name.equals(User.GUEST) || servesGuest(fromLoopback);
    }

    /** Refuses someone who proved nothing, if the broker has been secured since they were let in. */
    public void requireStillServed(Principal principal) {
        if (!stillServes(principal)) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, SECURED);
        }
    }

    /** Whether someone who logged in earlier would be served from somewhere now. */
    public boolean serves(Principal principal, boolean fromLoopback) {
        return principal.provedNothing()
                ? servesAnonymous(fromLoopback)
                : !principal.name().equals(User.GUEST) || servesGuest(fromLoopback);
    }

    /** Spares the check of a hash of guest's whose password is at hand. */
    public void hashed(String name, String password, PasswordHash hash) {
        if (name.equals(User.GUEST)) {
            isDefault.put(hash, User.isDefaultLogin(name, password));
        }
    }

    Token.@Nullable Verifier tokens() {
        return options.tokens();
    }

    boolean isSecured() {
        User guest = users.find(User.GUEST);
        return guest == null || !hasDefaultPassword(guest);
    }

    boolean letsAnybodyIn() {
        return (vhosts.find(Vhost.DEFAULT) != null && servesAnonymous(true))
                || users.all().stream().anyMatch(user -> canLogIn(user) || canSign(user));
    }

    public boolean hasAdministrator() {
        return hasAdministrator(users.all());
    }

    /** Refuses to set some users, if that would leave no administrator who can log in. */
    public void requireAdministratorAfter(Collection<User> changed) {
        Map<String, User> after = new HashMap<>();
        changed.forEach(user -> after.put(user.name(), user));
        if (hasAdministrator(after.values())
                || users.all().stream().anyMatch(user -> canAdminister(user) && !after.containsKey(user.name()))) {
            return;
        }
        List<String> last = users.all().stream()
                .filter(this::canAdminister)
                .map(user -> "'" + user.name() + "'")
                .toList();
        if (!last.isEmpty()) {
            throw Refusal.precondition("that would leave no administrator who can log in, as there is none but "
                    + String.join(", ", last) + "; first give another user a password and the tag administrator");
        }
    }

    /** Whether some users that are about to be set open a secured broker, as an export of an open one does. */
    public boolean isOpenedBy(Collection<User> changed) {
        return options.anonymous() == AnonymousAccess.LOOPBACK_UNTIL_SECURED
                && !users.all().isEmpty()
                && changed.stream().anyMatch(user -> user.name().equals(User.GUEST) && hasDefaultPassword(user))
                && isSecured();
    }

    public void warnIfOpenedBy(Collection<User> changed) {
        if (isOpenedBy(changed)) {
            LOG.warn("The broker is no longer secured: guest has the password guest, so this host's clients need no"
                    + " credentials; delete guest, and take it out of any definitions file");
        }
    }

    /** Whether someone who was let in earlier would still be, although the broker may have been secured since. */
    public boolean stillServes(Principal principal) {
        return !principal.provedNothing() || servesAnonymous(true);
    }

    private boolean hasAdministrator(Collection<User> among) {
        return among.stream().anyMatch(this::canAdminister);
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
        String secret = users.secret(user.name());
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
