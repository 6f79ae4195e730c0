package dev.braidmq.engine;

import dev.braidmq.engine.access.AccessOptions;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives a broker an administrator without anyone logging in: at a start, or for whoever holds a stopped broker's
 * folder. No client is served meanwhile, so a slow hash holds up nobody.
 */
public final class Administrators {
    private final Core core;
    private final Administration administration;

    Administrators(Core core, Administration administration) {
        this.core = core;
        this.administration = administration;
    }

    /** Whether there is one who can log in, with the settings as they are. */
    public boolean anyCanLogIn() {
        return core.access.hasAdministrator();
    }

    /** Sets a user's password, and changes nothing else of theirs. */
    public void setPassword(String name, String password) {
        administration.setUser(
                new User(name, hash(name, password), administration.user(name).tags()));
    }

    /**
     * Makes a user an administrator with a password. One who is new gets all permissions in every vhost, and the first
     * of all brings the default vhost with them.
     */
    public void appoint(String name, String password) {
        User former = core.state.users.get(name);
        List<String> tags = Stream.concat(
                        former == null ? Stream.empty() : former.tags().stream(), Stream.of(User.ADMINISTRATOR))
                .distinct()
                .toList();
        Administration.requireName("user", name);
        if (core.state.users.isEmpty()) {
            administration.addVhost(Vhost.DEFAULT);
        }
        administration.setUser(new User(name, hash(name, password), tags));
        if (former == null) {
            administration.vhosts().forEach(vhost -> administration.grant(vhost, name, Permission.ALL));
        }
    }

    /** Only a folder whose log is empty gets guest. One that has lost its users may have been secured. */
    void provide() {
        AccessOptions.DefaultUser named = core.options.access().defaultUser();
        boolean isNew = core.store.end().address() == 0;
        if (named == null) {
            if (isNew) {
                appoint(User.GUEST, User.GUEST);
            }
        } else if (!anyCanLogIn() && (isNew || mayLogIn(named))) {
            appoint(named.name(), named.password());
        }
    }

    /** Guest may be named where it is not served, and appointing it at every start would then mend nothing. */
    private boolean mayLogIn(AccessOptions.DefaultUser user) {
        return core.access.serves(
                user.name(), user.password(), core.options.access().listensOnLoopback());
    }

    private PasswordHash hash(String name, String password) {
        PasswordHash hash = User.isDefaultLogin(name, password)
                ? PasswordHash.quick(password, core.environment.random())
                : PasswordHash.of(password, core.environment.random());
        core.access.hashed(name, password, hash);
        return hash;
    }
}
