package dev.braidmq.engine.access;

import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.function.Function;
import java.util.function.Supplier;

/** The records of users and permissions. */
public final class UserChanges {
    private UserChanges() {}

    static void register(RecordTypes types, UserTable users, VhostTable vhosts) {
        types.add(UserSet.TYPE, in -> UserSet.read(in, users));
        types.add(UserDeleted.TYPE, in -> UserDeleted.read(in, users));
        types.add(SecretSet.TYPE, in -> SecretSet.read(in, users));
        types.add(Revoked.TYPE, in -> Revoked.read(in, users, vhosts));
        types.add(Granted.TYPE, in -> Granted.read(in, users, vhosts, NamePattern::of));
        types.add(Granted.JAVA_TYPE, in -> Granted.read(in, users, vhosts, NamePattern::inJava));
    }

    public record UserSet(UserTable users, User user) implements Change {
        static final int TYPE = 12;

        static UserSet read(FieldReader in, UserTable users) {
            String name = Fields.readText(in);
            PasswordHash password = in.flag() ? PasswordHash.imported(Fields.readText(in), Fields.readText(in)) : null;
            return new UserSet(users, new User(name, password, Fields.readTexts(in)));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, user.name());
            PasswordHash password = user.password();
            out.flag(password != null);
            if (password != null) {
                Fields.writeText(out, password.algorithm().label());
                Fields.writeText(out, password.base64());
            }
            Fields.writeTexts(out, user.tags());
        }

        @Override
        public void apply() {
            users.put(user);
        }
    }

    record UserDeleted(UserTable users, String name) implements Change {
        static final int TYPE = 13;

        static UserDeleted read(FieldReader in, UserTable users) {
            return new UserDeleted(users, Fields.readText(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, name);
        }

        @Override
        public void apply() {
            users.delete(name);
        }
    }

    /** A user got the secret that they sign requests with or, if it is empty, lost it. */
    record SecretSet(UserTable users, String user, String secret) implements Change {
        static final int TYPE = 77;

        static SecretSet read(FieldReader in, UserTable users) {
            return new SecretSet(users, Fields.readText(in), Fields.readText(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, user);
            Fields.writeText(out, secret);
        }

        @Override
        public void apply() {
            users.setSecret(user, secret);
        }

        @Override
        public String toString() {
            return "SecretSet[" + user + "]";
        }
    }

    public record Granted(UserTable users, Vhost vhost, String user, Permission permission) implements Change {
        static final int TYPE = 14;

        /** The same fields, where the patterns have Java's meaning. */
        public static final int JAVA_TYPE = 120;

        static Granted read(
                FieldReader in, UserTable users, VhostTable vhosts, Function<String, NamePattern> compiler) {
            Supplier<NamePattern> next = () -> compiler.apply(Fields.readText(in));
            return new Granted(
                    users, vhosts.read(in), Fields.readText(in), new Permission(next.get(), next.get(), next.get()));
        }

        @Override
        public int type() {
            return permission.isJava() ? JAVA_TYPE : TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, user);
            Fields.writeText(out, permission.configure().source());
            Fields.writeText(out, permission.write().source());
            Fields.writeText(out, permission.read().source());
        }

        @Override
        public void apply() {
            users.setPermission(vhost, user, permission);
        }
    }

    record Revoked(UserTable users, Vhost vhost, String user) implements Change {
        static final int TYPE = 15;

        static Revoked read(FieldReader in, UserTable users, VhostTable vhosts) {
            return new Revoked(users, vhosts.read(in), Fields.readText(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, user);
        }

        @Override
        public void apply() {
            users.setPermission(vhost, user, null);
        }
    }
}
