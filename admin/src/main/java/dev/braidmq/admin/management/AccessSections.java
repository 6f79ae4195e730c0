package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.TopicGrant;
import dev.braidmq.engine.access.TopicPermission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.pattern.UnsupportedPatternException;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostSettings;
import java.security.SecureRandom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads the sections of a definitions file that say who may do what: vhosts, users, permissions, limits and policies. Where
 * something cannot be taken as it is, it is made to allow less, or else the report says what no longer holds.
 */
final class AccessSections {
    /** A pattern that no name matches. */
    private static final String NOTHING = "(?!)";

    private final FileSections file;
    private final Definitions definitions;
    private final SecureRandom random = new SecureRandom();
    private final Map<String, VhostSettings.Update> vhosts = new LinkedHashMap<>();

    private final Map<String, Limits> vhostLimits = new LinkedHashMap<>();
    private final Map<Object, User> users = new LinkedHashMap<>();
    private final Map<Object, In<Permission>> permissions = new LinkedHashMap<>();
    private final Map<Object, TopicGrant> topicPermissions = new LinkedHashMap<>();
    private final Map<Object, In<Policy>> policies = new LinkedHashMap<>();

    AccessSections(FileSections file, Definitions definitions) {
        this.file = file;
        this.definitions = definitions;
    }

    void read() {
        if (file.onlyVhost == null) {
            file.each("vhosts", form -> readVhost(form.text("name"), form));
            file.each("users", this::readUser);
            // Guessing the vhost of one of these would grant what was not meant, or restrict the wrong thing.
            file.each("permissions", form -> readPermission(form.text("vhost"), form.text("user"), form));
            file.each("topic_permissions", this::readTopicPermission);
        }
        if ((file.root.has("metadata") || !file.root.path("limits").isEmpty()) && !file.root.has("vhosts")) {
            readVhost(Objects.requireNonNullElse(file.onlyVhost, Vhost.DEFAULT), new Form(file.root));
        }
        file.each("parameters", this::readParameter);
        file.each("policies", form -> readPolicy(Policy.Kind.REGULAR, file.vhostOf(form), form.text("name"), form));
        vhosts.forEach((name, update) -> definitions.vhosts().add(new In<>(name, name, update)));
        vhostLimits.forEach((name, limits) -> definitions.vhostLimits().add(new In<>(name, name, limits)));
        definitions.users().addAll(users.values());
        definitions.permissions().addAll(permissions.values());
        definitions.topicPermissions().addAll(topicPermissions.values());
        definitions.policies().addAll(policies.values());
    }

    private void readVhost(String name, Form form) {
        VhostSettings.Update update = TenantJson.vhostUpdate(form);
        if (!vhosts.getOrDefault(name, update).equals(update)) {
            file.note("vhost '" + name + "'", "it is defined twice, and the last word on each setting counts");
        }
        VhostSettings.Update outer = TenantJson.vhostUpdateOfRequest(form);
        if (!outer.then(update).equals(outer)) {
            file.skip("a setting of vhost '" + name + "'", "its 'metadata' has another value, which counts");
        }
        vhosts.merge(name, update, VhostSettings.Update::then);
        if (form.fields().path(TenantJson.TRACING).asBoolean()) {
            file.skip("'tracing' of vhost '" + name + "'", "it is no definition; turn it on with braid vhost set");
        }
    }

    private void readUser(Form form) {
        String name = form.text("name");
        String subject = "user '" + name + "'";
        if (isSkippedFor(name, subject)) {
            return;
        }
        file.keepLast(users, name, subject, new User(name, passwordOf(subject, form), form.words("tags")));
        definitions.userLimits().merge(name, TenantJson.limits(form, "limits", Limit.OF_USER), Limits::with);
        JsonNode own = form.fields().path("permissions");
        if (own.isObject()) {
            own.properties().forEach(inVhost -> readPermission(inVhost.getKey(), name, new Form(inVhost.getValue())));
        } else if (!own.isEmpty()) {
            throw Form.invalid("permissions", "an object that has the patterns for each vhost");
        }
    }

    /** RabbitMQ stores any base64 as a hash, such as a template's placeholder, and then no password matches it. */
    private @Nullable PasswordHash passwordOf(String subject, Form form) {
        String hash = form.text("password_hash", "");
        String password = form.text("password", "");
        if (hash.isEmpty()) {
            return password.isEmpty() ? null : PasswordHash.of(password, random);
        } else if (!password.isEmpty()) {
            file.skip("the password of " + subject, "there is also a password_hash, which counts");
        }
        PasswordHash.requireBase64(hash);
        try {
            return PasswordHash.imported(form.optionalText("hashing_algorithm"), hash);
        } catch (IllegalArgumentException unusable) {
            file.skip(
                    "the password_hash of " + subject,
                    unusable.getMessage() + ", so they cannot log in until they are given a password");
            return null;
        }
    }

    private void readPermission(String vhost, String user, Form form) {
        String subject = "the permissions of user '" + user + "' in vhost '" + vhost + "'";
        if (isSkippedFor(user, subject)) {
            return;
        }
        Permission granted = Permission.of(
                patternOf(subject, form, "configure"),
                patternOf(subject, form, "write"),
                patternOf(subject, form, "read"));
        file.keepLast(permissions, List.of(vhost, user), subject, new In<>(vhost, user, granted));
    }

    private void readTopicPermission(Form form) {
        String vhost = form.text("vhost");
        String user = form.text("user");
        String exchange = form.text("exchange");
        String subject =
                "the topic permission of user '" + user + "' for exchange '" + exchange + "' in vhost '" + vhost + "'";
        if (exchange.isEmpty()) {
            file.skip(subject, "the default exchange is not a topic exchange, so it restricts nothing");
            return;
        } else if (isSkippedFor(user, subject)) {
            return;
        }
        TopicPermission granted =
                TopicPermission.of(patternOf(subject, form, "write"), patternOf(subject, form, "read"));
        file.keepLast(
                topicPermissions,
                List.of(vhost, user, exchange),
                subject,
                new TopicGrant(vhost, user, exchange, granted));
    }

    /** RabbitMQ takes any name for a user or a policy. */
    private boolean isSkippedFor(String name, String subject) {
        boolean isUnusable = name.isEmpty() || Text.encode(name).length > Names.MAX_BYTES;
        if (isUnusable) {
            file.skip(subject, "a name must have 1 to " + Names.MAX_BYTES + " bytes");
        }
        return isUnusable;
    }

    private String patternOf(String subject, Form form, String right) {
        try {
            return NamePattern.of(form.text(right)).source();
        } catch (UnsupportedPatternException unsupported) {
            file.skip("'" + right + "' of " + subject, unsupported.getMessage() + ", so it grants nothing");
            return NOTHING;
        }
    }

    private void readParameter(Form form) {
        String component = form.text("component", "parameter");
        String vhost = file.vhostOf(form);
        Form value = new Form(form.fields().path("value"));
        switch (component) {
            case TenantJson.VHOST_LIMITS -> readLimits(vhost, form);
            case TenantJson.OPERATOR_POLICY -> readPolicy(Policy.Kind.OPERATOR, vhost, form.text("name"), value);
            case "policy" -> readPolicy(Policy.Kind.REGULAR, vhost, form.text("name"), value);
            default ->
                file.skip(
                        component + " '" + form.text("name", "") + "'",
                        "Braid has no shovels, federation or other plugins' parameters; a link may serve instead");
        }
    }

    private void readLimits(String vhost, Form form) {
        if (!form.has("value")) {
            throw Form.invalid("value", "an object");
        }
        Limits limits = TenantJson.limits(form, "value", Limit.OF_VHOST);
        if (!vhostLimits.getOrDefault(vhost, limits).equals(limits)) {
            file.note(
                    "the limits of vhost '" + vhost + "'", "they are defined twice, and the last word on each counts");
        }
        vhostLimits.merge(vhost, limits, Limits::with);
    }

    private void readPolicy(Policy.Kind kind, String vhost, String name, Form form) {
        String subject = kind.label() + " '" + name + "' in vhost '" + vhost + "'";
        if (isSkippedFor(name, subject)) {
            return;
        }
        try {
            file.keepLast(
                    policies,
                    List.of(kind, vhost, name),
                    subject,
                    new In<>(vhost, name, DefinitionJson.policy(kind, name, form)));
        } catch (UnsupportedPatternException unsupported) {
            file.skip(subject, unsupported.getMessage() + ", so none of its settings holds");
        }
    }
}
