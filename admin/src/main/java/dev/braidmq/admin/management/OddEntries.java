package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Mends the entries of a definitions file in which RabbitMQ lets something pass that Braid's routes would refuse. */
final class OddEntries {
    private static final Pattern COUNTED = Pattern.compile(
            "(x-)?(message-ttl|expires|max-(length(-bytes)?|priority|publish-rate)|delivery-limit|consumer-timeout|partitions)");

    private final ObjectNode entry;
    private final Consumer<String> note;

    private OddEntries(ObjectNode entry, Consumer<String> note) {
        this.entry = entry;
        this.note = note;
    }

    /** Changes an entry in place, and says what it changed, unless that has the same meaning. */
    static void mend(String section, ObjectNode entry, Consumer<String> note) {
        if (!section.endsWith("bindings")) {
            Stream.of("/arguments", "/definition", "/value/definition").forEach(field -> mendNumbers(entry.at(field)));
        }
        OddEntries odd = new OddEntries(entry, note);
        switch (section) {
            case "vhosts" -> odd.mendVhost();
            case "users" -> odd.mendUser();
            case "policies" -> odd.mendPolicy(entry);
            case "parameters" -> odd.mendPolicy(entry.path("value"));
            case "exchanges" ->
                odd.dropUnless(entry.path("arguments"), "alternate-exchange", JsonNode::isTextual, "a name");
            case "queues" -> odd.mendQueue();
            default -> {}
        }
    }

    private void mendVhost() {
        for (JsonNode holder : List.of(entry, entry.path("metadata"))) {
            dropUnless(
                    holder,
                    "description",
                    text -> text.isTextual() && Text.encode(text.textValue()).length <= VhostSettings.MAX_BYTES,
                    "a text of at most " + VhostSettings.MAX_BYTES + " bytes");
            mendTags(holder);
        }
        // RabbitMQ takes a vhost's limits from the parameters alone.
        dropUnless(entry, "limits", limits -> areLimits(), "a vhost's limits");
    }

    private boolean areLimits() {
        try {
            TenantJson.limits(new Form(entry), "limits", Limit.OF_VHOST);
            return true;
        } catch (Refusal | IllegalArgumentException invalid) {
            return false;
        }
    }

    private void mendUser() {
        mendTags(entry);
        // A tool that prints base64 ends it with a line break.
        if (entry.path("password_hash").isTextual()) {
            entry.put("password_hash", entry.get("password_hash").textValue().replaceAll("\\s", ""));
        }
        // The oldest releases have a flag in place of tags.
        if (!entry.hasNonNull("tags") && new Form(entry).flag("administrator", false)) {
            entry.put("tags", User.ADMINISTRATOR);
        }
    }

    private static void mendTags(JsonNode holder) {
        if (holder.path("tags") instanceof ArrayNode tags) {
            for (int index = 0; index < tags.size(); index++) {
                if (tags.get(index).isNumber()) {
                    tags.set(index, tags.get(index).asText());
                }
            }
        }
    }

    private void mendPolicy(JsonNode policy) {
        JsonNode priority = policy.path("priority");
        if (priority.isNumber() && !priority.canConvertToExactIntegral()) {
            long whole = Math.round(priority.doubleValue());
            note.accept("its priority " + priority + " is taken as " + whole);
            ((ObjectNode) policy).put("priority", whole);
        }
        for (String key : List.of("message-ttl", "expires", "consumer-timeout")) {
            JsonNode millis = policy.path("definition").path(key);
            if (millis.isIntegralNumber() && millis.doubleValue() > (double) Durations.MAX_MILLIS) {
                note.accept("its " + key + " is taken as " + Durations.MAX_MILLIS + ", the most that it can be");
                policy.withObject("/definition").put(key, Durations.MAX_MILLIS);
            }
        }
    }

    /** RabbitMQ exports the field "type", and does not read it. */
    private void mendQueue() {
        if (entry.path("arguments").has(QueueType.ARGUMENT) || entry.has(BraidDefinitionJson.TOPIC)) {
            return;
        }
        Form form = new Form(entry);
        boolean lasts = form.flag("durable", true) && !form.flag("auto_delete", false);
        List<String> types = lasts ? List.of("", "classic", "quorum", "stream") : List.of("", "classic");
        dropUnless(
                entry,
                "type",
                type -> types.contains(DefinitionJson.shortType(type.asText())),
                "a type that this queue can have");
    }

    private void dropUnless(JsonNode holder, String field, Predicate<JsonNode> isValid, String expected) {
        if (holder.hasNonNull(field) && !isValid.test(holder.get(field))) {
            ((ObjectNode) holder).remove(field);
            note.accept("'" + field + "' is left out, as it is not " + expected);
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
}
