package dev.braidmq.engine.settings;

import dev.braidmq.engine.value.Value;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * New {@link MessageRules} for a mailbox that may exist already.
 *
 * @param given as arguments
 * @param clearsOthers whether the mailbox loses those that are not given
 */
public record RuleChange(Map<String, Value> given, boolean clearsOthers) {
    /** Returns all the arguments that a mailbox has after it. */
    public Map<String, Value> appliedTo(QueueSpec spec) {
        Map<String, Value> arguments = new LinkedHashMap<>(spec.arguments());
        if (clearsOthers) {
            arguments.keySet().removeAll(spec.ruleArguments().keySet());
        }
        arguments.putAll(given);
        return arguments;
    }
}
