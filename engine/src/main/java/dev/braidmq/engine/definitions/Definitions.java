package dev.braidmq.engine.definitions;

import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.TopicGrant;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Vhosts, users and topology to be made together. Any thread may build it.
 *
 * @param vhostLimits each in place of all that a vhost has, which must exist or be among the vhosts
 * @param userLimits by the name of one of the users, who keeps those that are not named
 * @param policies of both kinds
 * @param notifications the keyspace notifications that a vhost sends, in place of those that it does
 */
public record Definitions(
        List<In<VhostSettings.Update>> vhosts,
        List<In<Limits>> vhostLimits,
        List<User> users,
        Map<String, Limits> userLimits,
        List<In<Permission>> permissions,
        List<TopicGrant> topicPermissions,
        List<In<Policy>> policies,
        List<In<ExchangeSpec>> exchanges,
        List<In<DefinedQueue>> queues,
        List<In<DefinedGroup>> groups,
        List<BindingView> bindings,
        List<In<DefinedLink>> links,
        List<In<EventClasses>> notifications) {
    /** Returns the part that decides who gets in, and what they may do. */
    Definitions access() {
        Definitions part = empty();
        part.vhosts.addAll(vhosts);
        part.vhostLimits.addAll(vhostLimits);
        part.users.addAll(users);
        part.userLimits.putAll(userLimits);
        part.permissions.addAll(permissions);
        part.topicPermissions.addAll(topicPermissions);
        return part;
    }

    /** Returns all but that. */
    Definitions withoutAccess() {
        return new Definitions(
                List.of(),
                List.of(),
                List.of(),
                Map.of(),
                List.of(),
                List.of(),
                policies,
                exchanges,
                queues,
                groups,
                bindings,
                links,
                notifications);
    }

    /** Something in a vhost, with its name or, for a permission, its user's. A link has none. */
    public record In<T>(String vhost, String name, T thing) {}

    /**
     * A queue or a topic.
     *
     * @param topic what there is to say of a topic beyond declaring it as a stream, if anything
     */
    public record DefinedQueue(QueueSpec spec, @Nullable TopicDetails topic) {}

    /**
     * What a topic has beyond a stream's declaration.
     *
     * @param channelArguments by the names of those of its channels that have any
     */
    public record TopicDetails(
            Retention retention,
            StreamRole role,
            TopicShape shape,
            List<String> channels,
            Map<String, Map<String, Value>> channelArguments,
            Map<String, Value> attributes) {
        /** Makes those of a topic whose channels have no arguments. */
        public TopicDetails(
                Retention retention,
                StreamRole role,
                TopicShape shape,
                List<String> channels,
                Map<String, Value> attributes) {
            this(retention, role, shape, channels, Map.of(), attributes);
        }

        /** Returns those of a stream that has only been declared. */
        static TopicDetails ofStream(QueueSpec spec) {
            TopicShape shape = TopicShape.open(QueueSettings.of(spec, null).partitions());
            return new TopicDetails(Retention.STREAM, StreamRole.DECLARED, shape, List.of(), Map.of());
        }
    }

    /** How a topic keeps messages where no limit is set, which follows from what made it. */
    public enum Retention {
        STREAM,
        NSQ,
        ROCKETMQ;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        static Retention of(Topic topic) {
            return !topic.isMadeOnFirstUse() ? STREAM : topic.isMadeForGroups() ? ROCKETMQ : NSQ;
        }
    }

    /**
     * A consumer group.
     *
     * @param sources the topics that it has read, which decide who may use it
     * @param topics those in which it has offsets, and which therefore keep messages for it
     * @param modes by topic, where it is not the default
     */
    public record DefinedGroup(
            GroupSettings settings,
            List<String> sources,
            List<String> topics,
            Map<String, Value> attributes,
            Map<String, ConsumeMode> modes) {}

    /**
     * A link.
     *
     * @param stalled whether it is known to wait for an end, for a format or on a cycle, and is to be added as it is
     */
    public record DefinedLink(LinkSpec spec, boolean stalled) {}

    /**
     * What an import did.
     *
     * @param changed how many things of each kind were made or replaced
     * @param unchanged how many were there already
     * @param notes what was imported and is odd, or lets someone do more than before
     */
    public record Outcome(Map<String, Integer> changed, int unchanged, List<Remark> skipped, List<Remark> notes) {}

    /** Something as error messages name it, and why it was left out, has no effect or deserves a look. */
    public record Remark(String what, String reason) {}

    public static Definitions empty() {
        return new Definitions(
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new HashMap<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>());
    }
}
