package dev.braidmq.engine.access;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.value.Limits;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the audit trail says of users and permissions, whether a command or an import sets them. */
public final class AccessEvents {

    private AccessEvents() {}

    public static void userSet(Actor by, @Nullable User former, User user) {
        if (user.equals(former)) {
            return;
        }
        AuditEvent event = (former == null ? Action.USER_CREATE : Action.USER_CHANGE)
                .named(user.name())
                .with("tags", String.join(",", user.tags()));
        if (former != null && !former.tags().equals(user.tags())) {
            event.with("former_tags", String.join(",", former.tags()));
        }
        if (former == null || !Objects.equals(former.password(), user.password())) {
            event.with("password", user.password() == null ? "none" : "set");
        }
        by.did(event);
    }

    public static void granted(Actor by, String vhost, String user, @Nullable Permission former, Permission granted) {
        if (!granted.equals(former)) {
            by.in(vhost)
                    .did(Action.PERMISSION_SET
                            .named(user)
                            .with("configure", granted.configure().source())
                            .with("write", granted.write().source())
                            .with("read", granted.read().source()));
        }
    }

    public static void limited(Actor by, String user, Limits limits) {
        by.did(Action.USER_LIMIT.named(user).with("limits", limits.table(), label -> true));
    }

    public static void topicGranted(Actor by, @Nullable TopicPermission former, TopicGrant grant) {
        if (!grant.permission().equals(former)) {
            by.in(grant.vhost())
                    .did(Action.TOPIC_PERMISSION_SET
                            .named(grant.user())
                            .with("exchange", grant.exchange())
                            .with("write", grant.permission().write())
                            .with("read", grant.permission().read()));
        }
    }
}
