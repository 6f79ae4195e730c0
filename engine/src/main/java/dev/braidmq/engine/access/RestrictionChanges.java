package dev.braidmq.engine.access;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import org.jspecify.annotations.Nullable;

/** The records of what narrows a user's permissions: their limits and topic permissions. */
public final class RestrictionChanges {
    private RestrictionChanges() {}

    static void register(RecordTypes types, UserTable users, VhostTable vhosts) {
        types.add(LimitsSet.TYPE, in -> LimitsSet.read(in, users));
        types.add(TopicPermissionSet.TYPE, in -> TopicPermissionSet.read(in, users, vhosts));
    }

    /** A user has these limits, and no others. */
    public record LimitsSet(UserTable users, String user, Limits limits) implements Change {
        static final int TYPE = 160;

        static LimitsSet read(FieldReader in, UserTable users) {
            return new LimitsSet(users, Fields.readText(in), Limits.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, user);
            limits.writeTo(out);
        }

        @Override
        public void apply() {
            users.setLimits(user, limits);
        }
    }

    /** A user got a topic permission for an exchange or, if there is none, lost it. */
    public record TopicPermissionSet(
            UserTable users,
            Vhost vhost,
            String user,
            String exchange,
            @Nullable TopicPermission permission) implements Change {
        static final int TYPE = 161;

        static TopicPermissionSet read(FieldReader in, UserTable users, VhostTable vhosts) {
            return new TopicPermissionSet(
                    users,
                    vhosts.read(in),
                    Fields.readText(in),
                    Fields.readText(in),
                    in.flag() ? new TopicPermission(Fields.readText(in), Fields.readText(in)) : null);
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, user);
            Fields.writeText(out, exchange);
            out.flag(permission != null);
            if (permission != null) {
                Fields.writeText(out, permission.write());
                Fields.writeText(out, permission.read());
            }
        }

        @Override
        public void apply() {
            users.setTopicPermission(vhost, user, exchange, permission);
        }
    }
}
