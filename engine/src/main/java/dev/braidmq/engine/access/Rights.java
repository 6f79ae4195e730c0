package dev.braidmq.engine.access;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one principal may do in one vhost. Every command of a session is checked against it, as it is at that moment.
 */
public final class Rights {
    private final UserTable users;
    private final Principal principal;
    private final Vhost vhost;
    private @Nullable Permission ofToken;
    private Actor actor;
    private @Nullable RoutingKeyRights routingKeys;

    public Rights(UserTable users, Principal principal, Vhost vhost, Actor actor) {
        this.users = users;
        this.principal = principal;
        this.vhost = vhost;
        this.actor = actor.in(vhost.name());
    }
    /** Returns the rights of the broker itself, which may do anything. */
    public static Rights ofBroker(UserTable users, Vhost vhost) {
        return new Rights(users, Principal.BROKER, vhost, Actor.BROKER);
    }

    static boolean hasTag(UserTable users, Principal principal, String tag) {
        return tagsOf(users, principal).contains(tag);
    }

    static List<String> tagsOf(UserTable users, Principal principal) {
        Token token = principal.token();
        if (token != null) {
            return token.scopes().tags();
        }
        User user = principal.isAnonymous() ? null : users.find(principal.name());
        return user == null ? List.of() : user.tags();
    }

    /** Goes by a newer token from now on, or refuses one that is another user's or does not reach the vhost. */
    public void renew(Token next) {
        if (principal.token() == null || !next.user().equals(principal.name())) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, "the new token is another user's");
        } else if (!next.scopes().reach(vhost.name())) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, vhostRefusal());
        }
        principal.renew(next);
        ofToken = null;
    }

    public Principal principal() {
        return principal;
    }

    public Vhost vhost() {
        return vhost;
    }
    /** Returns who the audit trail names for the session's commands. */
    public Actor actor() {
        return actor;
    }

    public void setOrigin(Origin origin) {
        actor = actor.from(origin);
    }

    /** Returns a number that grows whenever an answer may have changed. */
    public long version() {
        return users.version() + principal.renewalCount();
    }

    public boolean may(Right right, String name) {
        Permission permission = permission();
        return permission != null && permission.grants(right, name);
    }

    /** Returns the pattern of what it may read, if it has any permissions. */
    public @Nullable NamePattern readPattern() {
        Permission permission = permission();
        return permission == null ? null : permission.read();
    }

    public boolean mayOnAll(Right right) {
        Permission permission = permission();
        return permission != null && permission.grantsAll(right);
    }

    public RoutingKeyRights routingKeys() {
        if (routingKeys == null) {
            routingKeys = new RoutingKeyRights(this);
        }
        return routingKeys;
    }

    /** Returns the test of the routing keys that it may use on a topic exchange, or null if it may use any. */
    @Nullable
    Predicate<String> keysOf(Right right, String exchange) {
        Token token = principal.token();
        if (token != null) {
            return token.scopes().keysOf(right, vhost.name(), exchange);
        }
        TopicPermission permission =
                principal.isAnonymous() ? null : users.topicPermission(vhost, principal.name(), exchange);
        return permission == null ? null : permission.keysOf(right, principal.name(), vhost.name());
    }

    /** Returns the user whose limits it is under, unless it came without credentials or with a token. */
    public @Nullable String limitedUser() {
        return principal.isAnonymous() || principal.token() != null ? null : principal.name();
    }

    /** Whether its messages may claim to be from a user. */
    public boolean maySendAs(String user) {
        return user.equals(principal.name()) || hasTag(users, principal, User.IMPERSONATOR);
    }

    public void requireOnQueue(Right right, String name) {
        if (!may(right, name)) {
            throw refused(right, vhost.describeQueue(name));
        }
    }

    public void requireOnTopic(Right right, String name) {
        if (!may(right, name)) {
            throw refused(right, vhost.describeTopic(name));
        }
    }

    public void requireOnExchange(Right right, String name) {
        String checked = name.isEmpty() ? "amq.default" : name;
        if (!may(right, checked)) {
            throw refused(right, vhost.describeExchange(checked));
        }
    }

    public Refusal refused(Right right, String subject) {
        return new Refusal(
                Refusal.Kind.ACCESS_REFUSED,
                right.name().toLowerCase(Locale.ROOT) + " access to " + subject + " refused for user '"
                        + principal.name() + "'");
    }

    /** Says why the principal may not be in the vhost at all, if that is so. */
    public @Nullable String whyBarred() {
        if (vhost.isDeleted()) {
            return "vhost '" + vhost.name() + "' is deleted";
        }
        if (!principal.isAnonymous() && principal.token() == null && users.find(principal.name()) == null) {
            return "user '" + principal.name() + "' is deleted";
        }
        return permission() == null ? vhostRefusal() : null;
    }
    /** Refuses a principal who has no permissions in the vhost. */
    public void requireVhost() {
        if (permission() == null) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, vhostRefusal());
        }
    }

    private @Nullable Permission permission() {
        if (principal.isAnonymous()) {
            return vhost.name().equals(Vhost.DEFAULT) || principal.equals(Principal.BROKER) ? Permission.ALL : null;
        }
        Token token = principal.token();
        if (token == null) {
            return users.permission(vhost, principal.name());
        } else if (ofToken == null) {
            ofToken = token.scopes().permissionIn(vhost.name());
        }
        return ofToken;
    }

    private String vhostRefusal() {
        return "access to vhost '" + vhost.name() + "' refused for user '" + principal.name() + "'";
    }
}
