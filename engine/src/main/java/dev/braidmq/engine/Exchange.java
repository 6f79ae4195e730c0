package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.routing.Matcher;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An exchange and its bindings. Durable state. */
final class Exchange extends Destination {
    /** The argument, and the policy key, that names where messages go when no binding matches. */
    static final String ALTERNATE = "alternate-exchange";

    final ExchangeSpec spec;
    final Matcher<Binding> matcher;
    final Set<Binding> bindings = new LinkedHashSet<>();

    @Nullable
    String alternate;

    Exchange(long id, Vhost vhost, String name, ExchangeSpec spec) {
        super(id, vhost, name);
        this.spec = spec;
        this.matcher = spec.type().newMatcher(spec.arguments());
    }

    @Override
    String describe() {
        return vhost.describeExchange(name);
    }

    @Override
    boolean survivesRestart() {
        return spec.durable();
    }

    @Override
    void applyPolicy(@Nullable Policy policy) {
        Value value = spec.arguments().get(ALTERNATE);
        if (value == null && policy != null) {
            value = policy.definition().get(ALTERNATE);
        }
        alternate = value == null ? null : value.show();
    }

    /** Whether it is to be deleted, given that it has just lost a binding. */
    boolean goesForLackOfBindings() {
        return spec.autoDelete() && bindings.isEmpty();
    }

    void bind(Binding binding) {
        if (bindings.add(binding)) {
            matcher.add(binding);
            binding.destination().addIncoming(binding);
        }
    }

    void unbind(Binding binding) {
        if (bindings.remove(binding)) {
            matcher.remove(binding);
            binding.destination().removeIncoming(binding);
        }
    }
}
