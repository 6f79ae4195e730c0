package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads RabbitMQ's definitions.json. What Braid has no use for, and what is odd but no mistake to RabbitMQ, is reported. A mistake refuses the whole file,
 * with its place. It is slow, and may hash passwords, so it is not for the engine thread.
 */
public final class DefinitionsFile {
    private static final String RESERVED = "amq.";
    private static final String TRANSIENT = "only a classic queue can be transient or auto-delete";

    /** What an import for one vhost leaves out. */
    private static final List<String> OF_BROKER = List.of("vhosts", "users", "permissions", "topic_permissions");

    private static final List<String> OF_VHOST = List.of(
            "parameters",
            "policies",
            "exchanges",
            "queues",
            "bindings",
            BraidDefinitionJson.TOPICS,
            BraidDefinitionJson.GROUPS,
            BraidDefinitionJson.BINDINGS,
            BraidDefinitionJson.LINKS,
            BraidDefinitionJson.REDIS);

    /** What else shows that a file is one of definitions. */
    private static final List<String> OTHER_KEYS =
            List.of("global_parameters", "limits", "metadata", "rabbit_version", "rabbitmq_version");

    private final Definitions definitions = Definitions.empty();
    private final Set<List<String>> skippedEnds = new HashSet<>();
    private final Map<Object, In<ExchangeSpec>> exchanges = new LinkedHashMap<>();
    private final Map<Object, In<Definitions.DefinedQueue>> queues = new LinkedHashMap<>();
    private final FileSections file;

    /** Reads a file. If a vhost is given, everything goes there, and the file's vhosts and users are skipped. */
    public DefinitionsFile(byte[] bytes, @Nullable String onlyVhost) {
        this.file = new FileSections(bytes, onlyVhost);
        if (file.root.isEmpty()) {
            file.note("the file", "it is empty");
        } else if (Stream.of(OF_BROKER, OF_VHOST, OTHER_KEYS)
                .flatMap(List::stream)
                .noneMatch(file.root::has)) {
            throw Refusal.precondition("these are not definitions: there is none of " + String.join(", ", OF_BROKER)
                    + ", " + String.join(", ", OF_VHOST));
        }
        new AccessSections(file, definitions).read();
        file.each("exchanges", this::readExchange);
        definitions.exchanges().addAll(exchanges.values());
        file.each("queues", this::readQueue);
        definitions.queues().addAll(queues.values());
        file.each(BraidDefinitionJson.TOPICS, this::readTopic);
        file.each(
                BraidDefinitionJson.GROUPS,
                form -> definitions
                        .groups()
                        .add(new In<>(file.vhostOf(form), form.text("name"), BraidDefinitionJson.group(form))));
        file.each("bindings", this::readBinding);
        file.each(BraidDefinitionJson.BINDINGS, this::readBinding);
        file.each(
                BraidDefinitionJson.LINKS,
                form -> definitions.links().add(new In<>(file.vhostOf(form), "", BraidDefinitionJson.link(form))));
        file.each(
                BraidDefinitionJson.REDIS,
                form -> definitions
                        .notifications()
                        .add(new In<>(file.vhostOf(form), "", BraidDefinitionJson.notifications(form))));
        file.root.properties().forEach(section -> skipUnused(section.getKey(), section.getValue()));
    }

    /** Makes all that the file defines, or refuses and makes nothing. Only the engine thread calls it. */
    public CompletableFuture<Definitions.Outcome> importInto(
            Engine engine, boolean dryRun, Executor stopwatch, Actor by) {
        return engine.importer().define(definitions, dryRun, stopwatch, by).thenApply(this::withRemarks);
    }

    /** Does the same without a pause, for a start that serves no client yet. */
    public Definitions.Outcome importAtOnce(Engine engine) {
        return withRemarks(
                engine.importer().defineAtStart(definitions, engine.audit().operator()));
    }

    private Definitions.Outcome withRemarks(Definitions.Outcome outcome) {
        return new Definitions.Outcome(
                outcome.changed(),
                outcome.unchanged(),
                Stream.concat(file.skipped.stream(), outcome.skipped().stream()).toList(),
                Stream.concat(file.notes.stream(), outcome.notes().stream()).toList());
    }

    private void readExchange(Form form) {
        String vhost = file.vhostOf(form);
        String name = form.text("name");

        String subject = "exchange '" + name + "' in vhost '" + vhost + "'";
        if (name.isEmpty() || StandardExchanges.includes(vhost, name)) {
            return;
        }
        String type = form.text("type", "");
        String problem = problemWith(name);
        if (problem != null) {
            skipEnd(vhost, "exchange", name, subject, problem);
        } else if (type.startsWith("x-") && ExchangeType.labelled(type) == null) {
            skipEnd(vhost, "exchange", name, subject, "Braid has no exchanges of the type " + type);
        } else {
            file.keepFirst(
                    exchanges, List.of(vhost, name), subject, new In<>(vhost, name, DefinitionJson.exchange(form)));
        }
    }

    private void readQueue(Form form) {
        String vhost = file.vhostOf(form);
        String name = form.text("name");
        String subject = "queue '" + name + "' in vhost '" + vhost + "'";
        String problem = problemWith(name);
        if (problem != null) {
            skipEnd(vhost, "queue", name, subject, problem);
            return;
        }
        Definitions.DefinedQueue queue = BraidDefinitionJson.queue(form);
        QueueSpec spec = queue.spec();
        boolean isClassic = !(spec.arguments().get(QueueType.ARGUMENT) instanceof Value.Chars type
                && List.of("quorum", "stream").contains(type.value()));
        if (isClassic || (spec.durable() && !spec.autoDelete())) {
            file.keepFirst(queues, List.of(vhost, name), subject, new In<>(vhost, name, queue));
        } else if (queues.containsKey(List.of(vhost, name))) {
            file.skip("a later definition of " + subject, TRANSIENT);
        } else {
            skipEnd(vhost, "queue", name, subject, TRANSIENT);
        }
    }

    /** RabbitMQ imports a name that no client could use. */
    private static @Nullable String problemWith(String name) {
        try {
            return Form.name(name).startsWith(RESERVED) ? "its name is reserved" : null;
        } catch (Refusal unusable) {
            return unusable.text();
        }
    }

    /** Other protocols may give a topic any name, even one that AMQP reserves. */
    private void readTopic(Form form) {
        if (!form.has(BraidDefinitionJson.TOPIC)) {
            throw Form.invalid(BraidDefinitionJson.TOPIC, "an object");
        }
        definitions
                .queues()
                .add(new In<>(file.vhostOf(form), Form.name(form.text("name")), BraidDefinitionJson.queue(form)));
    }

    private void readBinding(Form form) {
        String vhost = file.vhostOf(form);
        String source = form.text("source");
        String destination = form.text("destination");
        String kind = form.choice("destination_type", "queue", "exchange", "topic");
        String subject = "the binding from '" + source + "' to '" + destination + "' in vhost '" + vhost + "'";
        if (source.isEmpty()) {
            file.skip(subject, "the default exchange reaches every queue by its name");
        } else if (Text.encode(form.text("routing_key", "")).length > Names.MAX_BYTES) {
            file.skip(subject, "its routing key has more than " + Names.MAX_BYTES + " bytes");
        } else if (isAbsent(vhost, "exchange", source) || isAbsent(vhost, kind, destination)) {
            file.skip(subject, "one of its ends was skipped or is reserved");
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
        boolean isDefined = (kind.equals("queue") ? queues : exchanges).containsKey(List.of(vhost, name));
        return (!isDefined && skippedEnds.contains(List.of(vhost, kind, name)))
                || (!kind.equals("topic") && name.startsWith(RESERVED) && !StandardExchanges.includes(vhost, name));
    }

    /** Only lists are reported: a file's other keys say where it came from. */
    private void skipUnused(String section, JsonNode items) {
        if (!items.isArray() || items.isEmpty()) {
            return;
        }
        if (section.equals("global_parameters")) {
            items.forEach(item -> file.skip(
                    "global parameter '" + item.path("name").asText() + "'", "Braid has no global parameters"));
        } else if (OF_BROKER.contains(section) && file.onlyVhost != null) {
            file.skip("the section '" + section + "'", "this import is for one vhost");
        } else if (Stream.of(OF_BROKER, OF_VHOST, OTHER_KEYS).noneMatch(known -> known.contains(section))
                && !section.equals("tags")) {
            file.skip("the section '" + section + "'", "Braid does not know it");
        }
    }

    private void skipEnd(String vhost, String kind, String name, String subject, String reason) {
        skippedEnds.add(List.of(vhost, kind, name));
        file.skip(subject, reason);
    }
}
