package dev.braidmq.admin.management;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sections of a definitions file, and the remarks that are gathered while they are read. */
final class FileSections {
    private static final int MAX_TOKENS = 2_000_000;

    final JsonNode root;
    final List<Definitions.Remark> skipped = new ArrayList<>();
    final List<Definitions.Remark> notes = new ArrayList<>();

    /** The vhost that everything goes to, if the import is for one. */
    final @Nullable String onlyVhost;

    FileSections(byte[] bytes, @Nullable String onlyVhost) {
        this.root = Json.read(bytes, MAX_TOKENS, key -> skip(key, "it is repeated, and the first counts"))
                .fields();
        this.onlyVhost = onlyVhost;
    }

    /** Reads each entry of a section, and sees to it that a refusal names the entry. */
    void each(String section, Consumer<Form> reader) {
        JsonNode items = root.path(section);
        if (root.hasNonNull(section) && !items.isArray()) {
            throw Form.invalid(section, "an array");
        }
        for (int index = 0; index < items.size(); index++) {
            JsonNode item = items.get(index);
            String place = section + "[" + index + "]"
                    + (item.hasNonNull("name") ? " ('" + item.get("name").asText() + "')" : "");
            if (!(item instanceof ObjectNode entry)) {
                skip(place, "it is not an object");
                continue;
            }
            try {
                OddEntries.mend(section, entry, reason -> note(place, reason));
                reader.accept(new Form(item));
            } catch (Refusal | IllegalArgumentException invalid) {
                throw Refusal.precondition(place + ": " + invalid.getMessage());
            }
        }
    }

    /** A file that was exported from one vhost does not name it. */
    String vhostOf(Form form) {
        return onlyVhost != null ? onlyVhost : form.text("vhost", Vhost.DEFAULT);
    }

    /** Keeps the later of two definitions of something that an import replaces, as RabbitMQ does. */
    <T> void keepLast(Map<Object, T> all, Object key, String subject, T definition) {
        T earlier = all.put(key, definition);
        if (earlier != null && !earlier.equals(definition)) {
            skip("an earlier definition of " + subject, "it is defined twice, and the last counts");
        }
    }

    /** Keeps the earlier of two definitions of something that an import never replaces. */
    <T> void keepFirst(Map<Object, T> all, Object key, String subject, T definition) {
        T earlier = all.putIfAbsent(key, definition);
        if (earlier != null && !earlier.equals(definition)) {
            skip("a later definition of " + subject, "it is defined twice, and the first counts");
        }
    }

    void skip(String what, String reason) {
        skipped.add(new Definitions.Remark(what, reason));
    }

    void note(String what, String reason) {
        notes.add(new Definitions.Remark(what, reason));
    }
}
