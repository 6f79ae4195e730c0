package dev.braidmq.engine.routing;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.KeyedSet;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An exchange and the bindings from it. */
@Durable
public final class Exchange extends Destination {
    /** Itself, its empty matcher, its settings, its counters, and its places in the tables of names and ids. */
    private static final int OWN_BYTES = 560;

    private final ExchangeSpec spec;

    /** Whether it has a {@link NameSpread}, if it hashes at all. */
    final boolean spreadsByName;

    private Matcher<Binding> matcher;
    private KeyedSet<Binding, Binding> bindings = KeyedSet.ofElements();

    Exchange(long id, Vhost vhost, String name, ExchangeSpec spec, boolean spreadsByName) {
        super(id, vhost, name);
        this.spec = spec;
        this.spreadsByName = spreadsByName;
        this.matcher = newMatcher();
    }

    public static @Nullable Exchange in(Vhost vhost, String name) {
        return (Exchange) vhost.find(Address.Kind.EXCHANGE, name);
    }

    public static List<Exchange> allIn(Vhost vhost) {
        return vhost.all(Address.Kind.EXCHANGE, Exchange.class);
    }
    /** Whether a name is that of a topic exchange, which is the one type that topic permissions guard. */
    public static boolean isTopic(Vhost vhost, String name) {
        Exchange exchange = in(vhost, name);
        return exchange != null && exchange.spec().type() == ExchangeType.TOPIC;
    }

    /** Returns an exchange that a client has named, or refuses. */
    public static Exchange require(Vhost vhost, String name) {
        Exchange exchange = in(vhost, name);
        if (exchange == null) {
            throw Refusal.notFound("no " + vhost.describeExchange(name));
        }
        return exchange;
    }

    public static long priceOf(String name, ExchangeSpec spec) {
        return OWN_BYTES + Sizes.of(name) + Sizes.of(spec.arguments());
    }

    @Override
    public long memoryBytes() {
        return priceOf(name(), spec);
    }

    /** Returns what its bindings take together, where their patterns share a trie. */
    long trieBytes() {
        return matcher instanceof TopicMatcher<Binding> trie ? trie.memoryBytes() : 0;
    }

    public ExchangeSpec spec() {
        return spec;
    }

    public Collection<Binding> bindings() {
        return Collections.unmodifiableCollection(bindings);
    }

    public boolean has(Binding binding) {
        return bindings.get(binding) != null;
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
        bindings.add(binding);
        matcher.add(binding);
    }

    @Applies
    void remove(Binding binding) {
        bindings.removeKey(binding);
        matcher.remove(binding);
    }

    /** Removes some of its bindings, which are all that pass a test. If they are most, it starts afresh with the others. */
    @Applies
    void removeAll(List<Binding> some, Predicate<Binding> areThose) {
        if (some.size() <= bindings.size() / 2) {
            for (Binding binding : some) {
                remove(binding);
            }
            return;
        }
        KeyedSet<Binding, Binding> former = bindings;
        bindings = KeyedSet.ofElements();
        matcher = newMatcher();
        for (Binding binding : former) {
            if (!areThose.test(binding)) {
                add(binding);
            }
        }
    }

    private Matcher<Binding> newMatcher() {
        return spreadsByName && spec.hashes()
                ? new HashMatcher<>(spec.arguments(), true)
                : spec.type().newMatcher(spec.arguments());
    }
}
