package dev.braidmq.engine.routing;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An exchange and the bindings from it. */
@Durable
public final class Exchange extends Destination {
    private final ExchangeSpec spec;
    private final Matcher<Binding> matcher;
    private final Set<Binding> bindings = new LinkedHashSet<>();

    Exchange(long id, Vhost vhost, String name, ExchangeSpec spec) {
        super(id, vhost, name);
        this.spec = spec;
        this.matcher = spec.type().newMatcher(spec.arguments());
    }

    public static @Nullable Exchange in(Vhost vhost, String name) {
        return (Exchange) vhost.find(Address.Kind.EXCHANGE, name);
    }

    public static List<Exchange> allIn(Vhost vhost) {
        return vhost.all(Address.Kind.EXCHANGE, Exchange.class);
    }
    /** Returns an exchange that a client has named, or refuses. */
    public static Exchange require(Vhost vhost, String name) {
        Exchange exchange = in(vhost, name);
        if (exchange == null) {
            throw Refusal.notFound("no " + vhost.describeExchange(name));
        }
        return exchange;
    }

    public ExchangeSpec spec() {
        return spec;
    }

    public Set<Binding> bindings() {
        return Collections.unmodifiableSet(bindings);
    }

    public boolean has(Binding binding) {
        return bindings.contains(binding);
    }
    /** Returns the name of the exchange where messages go when no binding matches, if there is one. */
    public @Nullable String alternate() {
        return effective().alternate();
    }
    /** Adds the bindings that a message takes to a list. */
    void match(Routable message, List<Binding> matches) {
        matcher.match(message, matches);
    }

    @Override
    public Address.Kind kind() {
        return Address.Kind.EXCHANGE;
    }

    @Override
    public String describe() {
        return vhost().describeExchange(name());
    }

    @Override
    public boolean survivesRestart() {
        return spec.durable();
    }

    @Override
    public EffectiveSettings settingsUnder(PolicyLookup policies) {
        return EffectiveSettings.ofExchange(name(), spec.arguments(), policies);
    }

    @Applies
    void add(Binding binding) {
        if (bindings.add(binding)) {
            matcher.add(binding);
        }
    }

    @Applies
    void remove(Binding binding) {
        if (bindings.remove(binding)) {
            matcher.remove(binding);
        }
    }
}
