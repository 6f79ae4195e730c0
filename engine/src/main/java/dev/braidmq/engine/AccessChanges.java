package dev.braidmq.engine;

import dev.braidmq.engine.access.NamePattern;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.User;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.function.Function;
import java.util.function.Supplier;

/** Changes to vhosts, users and permissions. */
final class AccessChanges {
    private AccessChanges() {}

    record VhostAdded(String name) implements Change {
        static VhostAdded read(FieldReader in, State state) {
            return new VhostAdded(Fields.readText(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, name);
        }

        @Override
        public void applyTo(State state) {
            Vhost former = state.vhosts.put(name, new Vhost(name));
            // Only when salvaging a log that has lost the deletion in between.
            if (former != null) {
                state.empty(former);
            }
        }

        @Override
        public ChangeType kind() {
            return ChangeType.VHOST_ADDED;
        }
    }

    record VhostSet(Vhost vhost, VhostSettings settings) implements Change {
        static VhostSet read(FieldReader in, State state) {
            return new VhostSet(
                    state.vhost(Fields.readText(in)),
                    new VhostSettings(Fields.readText(in), Fields.readTexts(in), Fields.readText(in)));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name);
            Fields.writeText(out, settings.description());
            Fields.writeTexts(out, settings.tags());
            Fields.writeText(out, settings.defaultQueueType());
        }

        @Override
        public void applyTo(State state) {
            vhost.settings = settings;
        }

        @Override
        public ChangeType kind() {
            return ChangeType.VHOST_SET;
        }
    }

    record VhostDeleted(Vhost vhost) implements Change {
        static VhostDeleted read(FieldReader in, State state) {
            return new VhostDeleted(state.vhost(Fields.readText(in)));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name);
        }

        @Override
        public void applyTo(State state) {
            state.empty(vhost);
            vhost.permissions.clear();
            state.vhosts.remove(vhost.name);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.VHOST_DELETED;
        }
    }

    record UserSet(User user) implements Change {
        static UserSet read(FieldReader in, State state) {
            String name = Fields.readText(in);
            PasswordHash password = in.flag() ? PasswordHash.imported(Fields.readText(in), Fields.readText(in)) : null;
            return new UserSet(new User(name, password, Fields.readTexts(in)));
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
        public void applyTo(State state) {
            state.users.put(user.name(), user);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.USER_SET;
        }
    }

    /** A user got the secret that they sign requests with or, if it is empty, lost it. */
    record SecretSet(String user, String secret) implements Change {
        static SecretSet read(FieldReader in, State state) {
            return new SecretSet(Fields.readText(in), Fields.readText(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, user);
            Fields.writeText(out, secret);
        }

        @Override
        public void applyTo(State state) {
            state.secrets.remove(user);
            if (!secret.isEmpty() && state.users.containsKey(user)) {
                state.secrets.put(user, secret);
            }
        }

        @Override
        public ChangeType kind() {
            return ChangeType.SECRET_SET;
        }

        @Override
        public String toString() {
            return "SecretSet[" + user + "]";
        }
    }

    record UserDeleted(String name) implements Change {
        static UserDeleted read(FieldReader in, State state) {
            return new UserDeleted(Fields.readText(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, name);
        }

        @Override
        public void applyTo(State state) {
            state.users.remove(name);
            state.secrets.remove(name);
            state.vhosts.values().forEach(vhost -> vhost.permissions.remove(name));
        }

        @Override
        public ChangeType kind() {
            return ChangeType.USER_DELETED;
        }
    }

    record Granted(Vhost vhost, String user, Permission permission) implements Change {
        static Granted read(FieldReader in, State state) {
            return read(in, state, NamePattern::of);
        }

        static Granted readJava(FieldReader in, State state) {
            return read(in, state, NamePattern::inJava);
        }

        private static Granted read(FieldReader in, State state, Function<String, NamePattern> compiler) {
            Supplier<NamePattern> next = () -> compiler.apply(Fields.readText(in));
            return new Granted(
                    state.vhost(Fields.readText(in)),
                    Fields.readText(in),
                    new Permission(next.get(), next.get(), next.get()));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name);
            Fields.writeText(out, user);
            Fields.writeText(out, permission.configure().source());
            Fields.writeText(out, permission.write().source());
            Fields.writeText(out, permission.read().source());
        }

        @Override
        public void applyTo(State state) {
            vhost.permissions.put(user, permission);
        }

        @Override
        public ChangeType kind() {
            return permission.isJava() ? ChangeType.JAVA_GRANTED : ChangeType.GRANTED;
        }
    }

    record Revoked(Vhost vhost, String user) implements Change {
        static Revoked read(FieldReader in, State state) {
            return new Revoked(state.vhost(Fields.readText(in)), Fields.readText(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name);
            Fields.writeText(out, user);
        }

        @Override
        public void applyTo(State state) {
            vhost.permissions.remove(user);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.REVOKED;
        }
    }
}
