package dev.braidmq.engine.policy;

import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.settings.QueueType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The policies of both kinds that one vhost has, or that an import brings to it. */
public final class VhostPolicies implements PolicyLookup {
    private final PolicyIndex regular = new PolicyIndex();
    private final PolicyIndex operator = new PolicyIndex();

    public PolicyIndex of(Policy.Kind kind) {
        return kind == Policy.Kind.REGULAR ? regular : operator;
    }

    public boolean isEmpty() {
        return regular.isEmpty() && operator.isEmpty();
    }

    /** Returns the regular ones and then the operator's, each in the order of their names. */
    List<Policy> all() {
        return Stream.concat(regular.all().stream(), operator.all().stream()).toList();
    }

    @Override
    public @Nullable Policy inForce(Policy.Kind kind, String name, @Nullable QueueType type) {
        return of(kind).isEmpty() ? null : of(kind).inForce(name, type);
    }
}
