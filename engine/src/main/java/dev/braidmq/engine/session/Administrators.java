package dev.braidmq.engine.session;

import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.access.AccessRules;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.access.Users;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Gives a broker an administrator without anyone logging in: at a start, or for whoever holds a stopped broker's
 * folder. No client is served meanwhile, so a slow hash holds up nobody.
 */
public final class Administrators {
    private final Actor operator;
    private final MemoryBudget budget;
    private final Users users;
    private final Vhosts vhosts;
    private final AccessRules rules;
    private final AccessOptions options;
    private final RandomGenerator random;

    public Administrators(
            Actor operator,
            MemoryBudget budget,
            Users users,
            Vhosts vhosts,
            AccessRules rules,
            AccessOptions options,
            RandomGenerator random) {
        this.operator = operator;
        this.budget = budget;
        this.users = users;
        this.vhosts = vhosts;
        this.rules = rules;
        this.options = options;
        this.random = random;
    }

    /** Whether there is one who can log in, with the settings as they are. */
    public boolean anyCanLogIn() {
        return rules.hasAdministrator();
    }

    /** Sets a user's password, and changes nothing else of theirs. */
    public void setPassword(String name, String password) {
        users.set(new User(name, hash(name, password), users.get(name).tags()), operator);
    }

    /**
     * Makes a user an administrator with a password. One who is new gets all permissions in every vhost, and the first
     * of all brings the default vhost with them.
     */
    public void appoint(String name, String password) {
        budget.runExempt(() -> makeAdministrator(name, password, operator));
    }

    private void makeAdministrator(String name, String password, Actor by) {
        User former = users.all().stream()
                .filter(user -> user.name().equals(name))
                .findAny()
                .orElse(null);
        List<String> tags = Stream.concat(
                        former == null ? Stream.empty() : former.tags().stream(), Stream.of(User.ADMINISTRATOR))
                .distinct()
                .toList();
        Names.require("user", name);
        if (users.all().isEmpty()) {
            vhosts.add(Vhost.DEFAULT, by);
        }
        users.set(new User(name, hash(name, password), tags), by);
        if (former == null) {
            vhosts.names().forEach(vhost -> users.grant(vhost, name, Permission.ALL, by));
        }
    }

    /** Only a new folder, whose log is empty, gets guest. One that has lost its users may have been secured. */
    public void provide(boolean isNew) {
        AccessOptions.DefaultUser named = options.defaultUser();

        if (isNew) {
            // What a folder begins with is no change, so the audit trail has no line for it.
            AccessOptions.DefaultUser first =
                    named != null ? named : new AccessOptions.DefaultUser(User.GUEST, User.GUEST);
            budget.runExempt(() -> makeAdministrator(first.name(), first.password(), Actor.BROKER));
        } else if (named != null && !anyCanLogIn() && mayLogIn(named)) {
            appoint(named.name(), named.password());
        }
    }

    /** Guest may be named where it is not served, and appointing it at every start would then mend nothing. */
    private boolean mayLogIn(AccessOptions.DefaultUser user) {
        return rules.serves(user.name(), user.password(), options.listensOnLoopback());
    }

    private PasswordHash hash(String name, String password) {
        PasswordHash hash = User.isDefaultLogin(name, password)
                ? PasswordHash.quick(password, random)
                : PasswordHash.of(password, random);
        rules.hashed(name, password, hash);
        return hash;
    }
}
