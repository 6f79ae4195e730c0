package dev.braidmq.engine.settings;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A queue or a topic as it is declared.
 *
 * @param exclusive whether it belongs to one session and goes with it
 * @param autoDelete whether it goes with its last consumer
 */
public record QueueSpec(boolean durable, boolean exclusive, boolean autoDelete, Map<String, Value> arguments) {

    /** A durable queue without arguments. */
    public static final QueueSpec PLAIN = new QueueSpec(true, false, false, Map.of());

    private static final int OWN_BYTES = 256;

    private static final List<QueueSpec> WITHOUT_ARGUMENTS = IntStream.range(0, 8)
            .mapToObj(flags -> new QueueSpec((flags & 4) != 0, (flags & 2) != 0, (flags & 1) != 0, Map.of()))
            .toList();

    /** Returns the memory that its arguments take, with the settings that follow from them. */
    public long memoryBytes() {
        return arguments.isEmpty() ? 0 : OWN_BYTES + Sizes.of(arguments);
    }

    /** Returns an equal one, which takes no memory of its own if it has no arguments. */
    public QueueSpec shared() {
        return arguments.isEmpty()
                ? WITHOUT_ARGUMENTS.get((durable ? 4 : 0) | (exclusive ? 2 : 0) | (autoDelete ? 1 : 0))
                : this;
    }

    /** Returns, in order, the arguments that Braid keeps and has no use for. */
    public List<String> ignoredArguments() {
        return ignoredArguments(QueueSettings.of(this, null).rules());
    }

    /** Returns the same where policies have a say, which may complete or turn off its delayed retries. */
    public List<String> ignoredArguments(MessageRules inForce) {
        return arguments.entrySet().stream()
                .filter(argument -> isIgnored(argument.getKey(), argument.getValue(), inForce))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    private boolean isIgnored(String name, Value value, MessageRules inForce) {
        Setting setting = Setting.ofArgument(name);
        if (setting == null) {
            return !name.equals(QueueType.ARGUMENT);
        }
        return setting.isUnusable(value, type())
                || (setting.isOfDelayedRetry()
                        && inForce.delayedRetry() == null
                        && !value.show().equals(DelayedRetry.DISABLED));
    }

    /** Describes the making of a queue or topic like this, for the audit trail. */
    public AuditEvent toEvent(Address made) {
        return Action.CREATE
                .on(made)
                .with("durable", durable)
                .with("exclusive", exclusive)
                .with("auto_delete", autoDelete)
                .with("arguments", arguments, Setting::isArgument);
    }

    public QueueSpec withType(QueueType type) {
        return with(Map.of(QueueType.ARGUMENT, new Value.Chars(type.toString())));
    }

    public QueueSpec with(Map<String, Value> more) {
        Map<String, Value> all = new LinkedHashMap<>(arguments);
        all.putAll(more);
        return new QueueSpec(durable, exclusive, autoDelete, all);
    }

    /** Returns those of its arguments that are {@link MessageRules}. */
    public Map<String, Value> ruleArguments() {
        Map<String, Value> rules = new LinkedHashMap<>(arguments);
        rules.keySet().removeIf(name -> {
            Setting setting = Setting.ofArgument(name);
            return setting == null || !setting.isMessageRule();
        });
        return rules;
    }

    /** Refuses arguments for a mailbox of a type unless they are all {@link MessageRules}, and valid for it. */
    public static void validateRules(Map<String, Value> rules, QueueType type, String subject) {
        QueueSpec spec = PLAIN.with(rules);
        if (spec.ruleArguments().size() < rules.size()) {
            throw Refusal.precondition(subject + " can be given only arguments for keys and for delayed retries");
        }
        spec.withType(type).validate(subject);
    }

    public QueueType type() {
        return QueueType.of(arguments);
    }

    public static QueueSpec read(FieldReader in) {
        return new QueueSpec(in.flag(), in.flag(), in.flag(), Fields.readTable(in));
    }

    public void writeTo(FieldWriter out) {
        Fields.writeTable(out.flag(durable).flag(exclusive).flag(autoDelete), arguments);
    }
    /** Refuses a new queue's properties and arguments unless they are valid for its type. */
    public void validate(String subject) {
        if (type() != QueueType.CLASSIC) {
            requireUnset(exclusive, "exclusive-owner", subject);
            requireUnset(autoDelete, "auto-delete", subject);
            requireUnset(!durable, "non-durable", subject);
        }
        Setting.validate(this, subject);
    }

    private static void requireUnset(boolean isSet, String property, String subject) {
        if (isSet) {
            throw Refusal.precondition("invalid property '" + property + "' for " + subject);
        }
    }
}
