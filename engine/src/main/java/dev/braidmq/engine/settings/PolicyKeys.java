package dev.braidmq.engine.settings;

import dev.braidmq.engine.value.NearestName;
import dev.braidmq.engine.value.Refusal;
import java.util.List;
import java.util.stream.Stream;

/** Which keys a policy may have, and which of those do nothing. */
public final class PolicyKeys {

    /** What RabbitMQ and its own plugins know, now or in releases whose exports are still about. */
    private static final List<String> RABBITMQ_ONLY = List.of(
            "consumer-disconnected-timeout",
            "federation-upstream",
            "federation-upstream-pattern",
            "federation-upstream-set",
            "ha-mode",
            "ha-params",
            "ha-promote-on-failure",
            "ha-promote-on-shutdown",
            "ha-sync-batch-size",
            "ha-sync-mode",
            "initial-cluster-size",
            "max-in-memory-bytes",
            "max-in-memory-length",
            "member-placement-tag",
            "queue-leader-locator",
            "queue-master-locator",
            "queue-mode",
            "queue-version",
            "routing-key",
            "shards-per-node",
            "stream-filter-size-bytes",
            "stream-max-segment-size-bytes",
            "target-group-size");

    /** What an operator policy may set. */
    private static final List<String> OF_OPERATOR = List.of(
            "delayed-retry-max",
            "delayed-retry-min",
            "delayed-retry-type",
            "delivery-limit",
            "expires",
            "max-length",
            "max-length-bytes",
            "message-ttl",
            "overflow");

    /** What RabbitMQ lets it set besides, or once did. */
    private static final List<String> OF_OPERATOR_RABBITMQ_ONLY = List.of(
            "ha-mode",
            "ha-params",
            "ha-sync-mode",
            "max-in-memory-bytes",
            "max-in-memory-length",
            "queue-version",
            "target-group-size");

    private PolicyKeys() {}

    /** Refuses a new policy unless each key is known and each value valid. */
    public static void validate(Policy policy) {
        Setting.validate(policy.definition());
        List<String> known = Stream.of(Setting.policyKeys(), List.of(Setting.ALTERNATE_EXCHANGE), RABBITMQ_ONLY)
                .flatMap(List::stream)
                .toList();
        for (String key : policy.definition().keySet()) {
            if (policy.kind() == Policy.Kind.OPERATOR
                    && !OF_OPERATOR.contains(key)
                    && !OF_OPERATOR_RABBITMQ_ONLY.contains(key)) {
                throw Refusal.precondition(
                        "an operator policy cannot set '" + key + "'; use " + String.join(", ", OF_OPERATOR));
            } else if (!known.contains(key)) {
                String usable = "use " + String.join(", ", Setting.policyKeys()) + " or " + Setting.ALTERNATE_EXCHANGE;
                throw Refusal.precondition(
                        "unknown policy key '" + key + "'; " + new NearestName("x-").advice(key, known, usable));
            }
        }
    }

    static boolean hasEffect(String key, Policy.Scope scope) {
        return key.equals(Setting.ALTERNATE_EXCHANGE)
                ? scope.covers(null)
                : Setting.typesOf(key).stream().anyMatch(scope::covers);
    }
}
