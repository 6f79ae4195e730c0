package dev.braidmq.engine.vhost;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an operator says of a vhost.
 *
 * @param defaultQueueType the type of a durable queue that is declared without one
 * @param isProtected whether deleting the vhost is refused
 */
public record VhostSettings(
        String description, List<String> tags, String defaultQueueType, boolean isProtected, Limits limits) {

    public static final VhostSettings NONE =
            new VhostSettings("", List.of(), QueueType.CLASSIC.toString(), false, Limits.NONE);

    /** Of the description and the tags together. */
    public static final int MAX_BYTES = 4096;

    /** A change to them, in which null leaves a setting as it is. */
    public record Update(
            @Nullable String description,
            @Nullable List<String> tags,
            @Nullable String defaultQueueType,
            @Nullable Boolean isProtected,
            @Nullable Limits limits) {
        public static final Update NOTHING = new Update(null, null, null, null, null);

        public static Update ofProtection(boolean isProtected) {
            return new Update(null, null, null, isProtected, null);
        }

        /** Returns one that puts some limits in place of all that a vhost has. */
        public static Update ofLimits(Limits limits) {
            return new Update(null, null, null, null, limits);
        }

        /** Returns one that has the effect of this and then of another. */
        public Update then(Update later) {
            return new Update(
                    later.description != null ? later.description : description,
                    later.tags != null ? later.tags : tags,
                    later.defaultQueueType != null ? later.defaultQueueType : defaultQueueType,
                    later.isProtected != null ? later.isProtected : isProtected,
                    later.limits != null ? later.limits : limits);
        }

        /** Returns the settings after it, or refuses. */
        public VhostSettings appliedTo(VhostSettings current) {
            VhostSettings next = new VhostSettings(
                    Objects.requireNonNullElse(description, current.description),
                    Objects.requireNonNullElse(tags, current.tags),
                    Objects.requireNonNullElse(defaultQueueType, current.defaultQueueType),
                    Objects.requireNonNullElse(isProtected, current.isProtected),
                    Objects.requireNonNullElse(limits, current.limits));
            if (Stream.of(QueueType.values()).noneMatch(type -> type.toString().equals(next.defaultQueueType))) {
                throw Refusal.precondition("the default queue type cannot be '" + next.defaultQueueType
                        + "'; use classic, quorum or stream");
            }
            if (Text.encode(next.description + String.join(",", next.tags)).length > MAX_BYTES) {
                throw Refusal.precondition("a vhost's description and tags may have at most " + MAX_BYTES + " bytes");
            }
            return next;
        }
    }

    /** Describes them for the audit trail, as those of a new vhost or as a change. */
    public AuditEvent toEvent(boolean isNew) {
        return (isNew ? Action.VHOST_CREATE : Action.VHOST_CHANGE)
                .event()
                .with("tags", String.join(",", tags))
                .with("default_queue_type", defaultQueueType)
                .with("protected", isProtected)
                .with("limits", limits.table(), label -> true);
    }

    /** Gives a queue the default type, unless it names one or is of a kind that only a classic queue can be. */
    public QueueSpec typed(QueueSpec spec) {
        boolean takesDefault = spec.durable()
                && !spec.exclusive()
                && !spec.autoDelete()
                && !spec.arguments().containsKey(QueueType.ARGUMENT);
        QueueType type = QueueType.of(Map.of(QueueType.ARGUMENT, new Value.Chars(defaultQueueType)));
        return takesDefault && type != QueueType.CLASSIC ? spec.withType(type) : spec;
    }
}
