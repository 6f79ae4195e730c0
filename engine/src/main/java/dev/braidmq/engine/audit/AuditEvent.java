package dev.braidmq.engine.audit;

import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * An action and its details. It takes plain values and no objects, so nothing brings a secret along unseen. Give it no
 * password, hash, token or message body. Users' text needs no escaping here.
 */
public final class AuditEvent {

    final Action action;
    final Map<String, String> details = new LinkedHashMap<>();

    AuditEvent(Action action) {
        this.action = action;
    }

    public AuditEvent with(String name, String value) {
        details.put(name, value);
        return this;
    }

    public AuditEvent with(String name, long value) {
        return with(name, Long.toString(value));
    }

    public AuditEvent with(String name, boolean value) {
        return with(name, Boolean.toString(value));
    }

    /** Adds arguments, if there are any. One that the broker does not know may hold anything, so it is only named. */
    public AuditEvent with(String name, Map<String, Value> table, Predicate<String> isKnown) {
        return table.isEmpty()
                ? this
                : with(
                        name,
                        table.entrySet().stream()
                                .map(field -> field.getKey()
                                        + (isKnown.test(field.getKey())
                                                ? "=" + field.getValue().show()
                                                : ""))
                                .sorted()
                                .collect(Collectors.joining(",")));
    }
}
