package dev.braidmq.engine.audit;

import dev.braidmq.engine.value.Address;
import java.util.Locale;

/** What the log can say has happened. Each has its own limit, so a flood of one hides no other. */
public enum Action {
    USER_CREATE(Limit.NONE),
    USER_CHANGE(Limit.NONE),
    USER_DELETE(Limit.NONE),
    USER_LIMIT(Limit.NONE),
    PERMISSION_SET(Limit.NONE),
    PERMISSION_DELETE(Limit.NONE),
    TOPIC_PERMISSION_SET(Limit.NONE),
    TOPIC_PERMISSION_DELETE(Limit.NONE),
    OPERATOR_POLICY_SET(Limit.NONE),
    OPERATOR_POLICY_DELETE(Limit.NONE),
    VHOST_CREATE(Limit.NONE),
    VHOST_CHANGE(Limit.NONE),
    VHOST_TRACE(Limit.NONE),
    VHOST_DELETE(Limit.NONE),
    CLUSTER_ADD(Limit.NONE),
    CLUSTER_REMOVE(Limit.NONE),
    IMPORT(Limit.NONE),

    POLICY_SET(Limit.WIDE),
    POLICY_DELETE(Limit.WIDE),

    CREATE(Limit.WIDE),
    CHANGE(Limit.WIDE),
    DELETE(Limit.WIDE),
    BIND(Limit.WIDE),
    UNBIND(Limit.WIDE),
    LINK(Limit.WIDE),
    UNLINK(Limit.WIDE),
    PAUSE(Limit.WIDE),
    RESUME(Limit.WIDE),

    PURGE(Limit.WIDE),
    FLUSH(Limit.WIDE),
    CONFIG_SET(Limit.WIDE),
    REDRIVE(Limit.WIDE),
    REPLAY(Limit.WIDE),
    SPREAD(Limit.WIDE),
    RESET(Limit.WIDE),
    DAMAGE_DROP(Limit.WIDE),
    EXPORT(Limit.WIDE),
    BACKUP(Limit.WIDE),
    DISCONNECT(Limit.WIDE),
    CLUSTER_TRANSFER(Limit.WIDE),

    LOGIN_FAIL(Limit.NARROW),

    CONNECTION_OPEN(Limit.WIDE),
    CONNECTION_CLOSE(Limit.WIDE),
    CONNECTION_ERROR(Limit.NARROW),
    CHANNEL_ERROR(Limit.NARROW),
    CONSUMER_TIMEOUT(Limit.NARROW);

    /** How many lines a minute one user or host gets. */
    enum Limit {
        /** For a durable change that only an administrator can make. It is never left out or cut short. */
        NONE(Integer.MAX_VALUE),

        /** Room for an application that declares all it needs as it starts. */
        WIDE(1000),

        /** For failures, most of which anyone can cause without logging in. */
        NARROW(60);

        final int lines;

        Limit(int lines) {
            this.lines = lines;
        }
    }

    final Limit limit;

    Action(Limit limit) {
        this.limit = limit;
    }

    /** Returns its name in the log, such as {@code user.create}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '.');
    }

    /** Starts an event that has no details yet. */
    public AuditEvent event() {
        return new AuditEvent(this);
    }

    /** Starts an event about a user, policy or member. */
    public AuditEvent named(String name) {
        return event().with("name", name);
    }

    /** Starts an event about something that holds or routes messages. */
    public AuditEvent on(Address target) {
        return event().with("target", target.toString());
    }

    boolean isOfAConnection() {
        return this == CONNECTION_OPEN
                || this == CONNECTION_CLOSE
                || this == CONNECTION_ERROR
                || this == CHANNEL_ERROR
                || this == CONSUMER_TIMEOUT;
    }

    boolean isWarning() {
        return this == LOGIN_FAIL || this == CONNECTION_ERROR;
    }
}
