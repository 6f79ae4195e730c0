package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.value.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads RabbitMQ's definitions.json. What Braid has no use for is skipped and listed. A mistake refuses the whole file,
 * with its place. It is slow, and may hash passwords, so it is not for the engine thread.
 */
public final class DefinitionsFile {
    private static final int MAX_TOKENS = 2_000_000;
    private static final String RESERVED = "amq.";
    private static final Pattern COUNTED = Pattern.compile(
            "(x-)?(message-ttl|expires|max-(length(-bytes)?|priority|publish-rate)|delivery-limit|consumer-timeout|partitions)");
    private static final List<String> SECTIONS = List.of(
            "vhosts",
            "users",
            "permissions",
            "policies",
            "exchanges",
            "queues",
            "bindings",
            BraidDefinitionJson.TOPICS,
            BraidDefinitionJson.GROUPS,
            BraidDefinitionJson.BINDINGS,
            BraidDefinitionJson.LINKS);
    private static final Map<String, String> UNSUPPORTED = Map.of(
            "parameters", "Braid has no shovels, federation, operator policies or limits; a link may serve instead",
            "global_parameters", "Braid has no global parameters",
            "topic_permissions", "Braid has no topic permissions, so this user may use any routing key");

    private final Definitions definitions = Definitions.empty();
    private final List<Definitions.Skipped> skipped = new ArrayList<>();
    private final Set<List<String>> skippedEnds = new HashSet<>();
    private final java.security.SecureRandom random = new java.security.SecureRandom();
    private final JsonNode root;
    private final @Nullable String onlyVhost;

    /** Reads a file. If a vhost is given, everything goes there, and the file's vhosts and users are skipped. */
    public DefinitionsFile(byte[] bytes, @Nullable String onlyVhost) {
        this.root = Json.read(bytes, MAX_TOKENS).fields();
        this.onlyVhost = onlyVhost;
        if (SECTIONS.stream().noneMatch(root::has)) {
            throw Refusal.precondition("these are not definitions: there is none of " + String.join(", ", SECTIONS));
        }
        if (onlyVhost == null) {
            each("vhosts", form -> readVhost(form.text("name"), form));
            each("users", this::readUser);
            each(
                    "permissions",
                    form -> definitions
                            .permissions()
                            .add(new Definitions.In<>(
                                    vhostOf(form), form.text("user"), DefinitionJson.permission(form))));
        }
        if (root.has("metadata") && !root.has("vhosts")) {
            readVhost(Objects.requireNonNullElse(onlyVhost, "/"), new Form(root));
        }
        each(
                "policies",
                form -> definitions
                        .policies()
                        .add(new Definitions.In<>(
                                vhostOf(form), form.text("name"), DefinitionJson.policy(form.text("name"), form))));
        each("exchanges", this::readExchange);
        each("queues", this::readQueue);
        each(BraidDefinitionJson.TOPICS, this::readTopic);
        each(
                BraidDefinitionJson.GROUPS,
                form -> definitions
                        .groups()
                        .add(new Definitions.In<>(vhostOf(form), form.text("name"), BraidDefinitionJson.group(form))));
        each("bindings", this::readBinding);
        each(BraidDefinitionJson.BINDINGS, this::readBinding);
        each(
                BraidDefinitionJson.LINKS,
                form -> definitions
                        .links()
                        .add(new Definitions.In<>(vhostOf(form), "", BraidDefinitionJson.link(form))));
        root.properties().forEach(section -> skipUnused(section.getKey(), section.getValue()));
    }

    /** Makes all that the file defines, or refuses and makes nothing. Only the engine thread calls it. */
    public CompletableFuture<Definitions.Outcome> importInto(
            Engine engine, boolean dryRun, Executor stopwatch, Actor by) {
        return engine.importer().define(definitions, dryRun, stopwatch, by).thenApply(this::withSkipped);
    }

    /** Does the same without a pause, for a start that serves no client yet. */
    public Definitions.Outcome importAtOnce(Engine engine) {
        return withSkipped(
                engine.importer().defineAtOnce(definitions, engine.audit().operator()));
    }

    private Definitions.Outcome withSkipped(Definitions.Outcome outcome) {
        List<Definitions.Skipped> all = new ArrayList<>(skipped);
        all.addAll(outcome.skipped());
        return new Definitions.Outcome(outcome.changed(), outcome.unchanged(), all);
    }

    private void each(String section, java.util.function.Consumer<Form> reader) {
        JsonNode items = root.path(section);
        if (root.hasNonNull(section) && !items.isArray()) {
            throw Form.invalid(section, "an array");
        }
        for (int index = 0; index < items.size(); index++) {
            JsonNode item = items.get(index);
            try {
                if (!item.isObject()) {
                    throw Refusal.precondition("it must be an object");
                }
                Stream.of("arguments", "definition")
                        .filter(field -> !section.endsWith("bindings"))
                        .forEach(field -> mendNumbers(item.path(field)));
                reader.accept(new Form(item));
            } catch (Refusal | IllegalArgumentException invalid) {
                String name = item.hasNonNull("name") ? " ('" + item.get("name").asText() + "')" : "";
                throw Refusal.precondition(section + "[" + index + "]" + name + ": " + invalid.getMessage());
            }
        }
    }

    /** Templates and converters write a whole number as 2.0 or "2". */
    private static void mendNumbers(JsonNode settings) {
        for (Map.Entry<String, JsonNode> setting : settings.properties()) {
            JsonNode value = setting.getValue();
            String digits = value.isNumber() && value.canConvertToLong() && value.canConvertToExactIntegral()
                    ? Long.toString(value.longValue())
                    : value.asText();
            if (COUNTED.matcher(setting.getKey()).matches() && digits.matches("-?\\d{1,18}")) {
                setting.setValue(JsonNodeFactory.instance.numberNode(Long.parseLong(digits)));
            }
        }
    }

    /** A file that was exported from one vhost does not name it. */
    private String vhostOf(Form form) {
        return onlyVhost != null ? onlyVhost : form.text("vhost", "/");
    }

    private void readVhost(String name, Form form) {
        definitions.vhosts().add(new Definitions.In<>(name, name, DefinitionJson.vhostUpdate(form)));
        DefinitionJson.ignoredOfVhost(form)
                .forEach(field -> skip("'" + field + "' of vhost '" + name + "'", "Braid has no such setting"));
    }

    private void readUser(Form form) {
        String hash = form.text("password_hash", "");
        String password = form.text("password", "");
        PasswordHash stored = null;
        if (!hash.isEmpty()) {
            stored = PasswordHash.imported(form.optionalText("hashing_algorithm"), hash);
        } else if (!password.isEmpty()) {
            stored = PasswordHash.of(password, random);
        }
        definitions.users().add(new User(form.text("name"), stored, form.words("tags")));
        if (!form.fields().path("limits").isEmpty()) {
            skip("the limits of user '" + form.text("name") + "'", "Braid has no limits for each user");
        }
    }

    private void readExchange(Form form) {
        String vhost = vhostOf(form);
        String name = form.text("name");
        String type = form.text("type");
        String subject = "exchange '" + name + "' in vhost '" + vhost + "'";
        if (name.isEmpty() || StandardExchanges.includes(name)) {
            return;
        }
        if (name.startsWith(RESERVED)) {
            skipEnd(vhost, "exchange", name, subject, "its name is reserved");
        } else if (type.startsWith("x-") && ExchangeType.labelled(type) == null) {
            skipEnd(vhost, "exchange", name, subject, "Braid has no exchanges of the type " + type);
        } else {
            definitions.exchanges().add(new Definitions.In<>(vhost, Form.name(name), DefinitionJson.exchange(form)));
        }
    }

    private void readQueue(Form form) {
        String vhost = vhostOf(form);
        String name = form.text("name");
        if (name.startsWith(RESERVED)) {
            skipEnd(vhost, "queue", name, "queue '" + name + "' in vhost '" + vhost + "'", "its name is reserved");
        } else {
            definitions.queues().add(new Definitions.In<>(vhost, Form.name(name), BraidDefinitionJson.queue(form)));
        }
    }

    /** Other protocols may give a topic any name, even one that AMQP reserves. */
    private void readTopic(Form form) {
        if (!form.has(BraidDefinitionJson.TOPIC)) {
            throw Form.invalid(BraidDefinitionJson.TOPIC, "an object");
        }
        definitions
                .queues()
                .add(new Definitions.In<>(
                        vhostOf(form), Form.name(form.text("name")), BraidDefinitionJson.queue(form)));
    }

    private void readBinding(Form form) {
        String vhost = vhostOf(form);
        String source = form.text("source");
        String destination = form.text("destination");
        String kind = form.choice("destination_type", "queue", "exchange", "topic");
        String subject = "the binding from '" + source + "' to '" + destination + "' in vhost '" + vhost + "'";
        if (source.isEmpty()) {
            skip(subject, "the default exchange reaches every queue by its name");
        } else if (isAbsent(vhost, "exchange", source) || isAbsent(vhost, kind, destination)) {
            skip(subject, "one of its ends was skipped or is reserved");
        } else {
            Exchanges.Target target = Exchanges.Target.valueOf(kind.toUpperCase(Locale.ROOT));
            definitions
                    .bindings()
                    .add(new BindingView(
                            vhost,
                            source,
                            target,
                            destination,
                            DefinitionJson.routingKey(form),
                            ArgumentTypes.read(form)));
        }
    }

    private boolean isAbsent(String vhost, String kind, String name) {
        return skippedEnds.contains(List.of(vhost, kind, name))
                || (!kind.equals("topic") && name.startsWith(RESERVED) && !StandardExchanges.includes(name));
    }

    /** Only lists are reported: a file's other keys say where it came from. */
    private void skipUnused(String section, JsonNode items) {
        if (!items.isArray() || items.isEmpty()) {
            return;
        }
        if (UNSUPPORTED.containsKey(section)) {
            for (JsonNode item : items) {
                String kind = item.path("component")
                        .asText(section.substring(0, section.length() - 1).replace('_', ' '));
                skip(
                        kind + " '" + item.path("name").asText(item.path("user").asText()) + "'",
                        UNSUPPORTED.get(section));
            }
        } else if (!SECTIONS.contains(section) && !section.equals("limits")) {
            skip("the section '" + section + "'", "Braid does not know it");
        } else if (onlyVhost != null && SECTIONS.indexOf(section) <= SECTIONS.indexOf("permissions")) {
            skip("the section '" + section + "'", "this import is for one vhost");
        }
    }

    private void skipEnd(String vhost, String kind, String name, String subject, String reason) {
        skippedEnds.add(List.of(vhost, kind, name));
        skip(subject, reason);
    }

    private void skip(String what, String reason) {
        skipped.add(new Definitions.Skipped(what, reason));
    }
}
