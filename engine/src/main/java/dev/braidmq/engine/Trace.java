package dev.braidmq.engine;

import dev.braidmq.engine.routing.Routable;
import dev.braidmq.engine.view.Hop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The way that the {@link Router} would send a message, step by step. Nothing is counted, and delays are passed. */
final class Trace {
    private final Vhost vhost;
    private final Routable message;
    private final List<Hop> hops = new ArrayList<>();
    private final Set<String> entered = new HashSet<>();
    private final ArrayDeque<String> pending = new ArrayDeque<>();

    private Trace(Vhost vhost, Routable message) {
        this.vhost = vhost;
        this.message = message;
    }

    static List<Hop> of(Vhost vhost, String exchange, Routable message) {
        Trace trace = new Trace(vhost, message);
        trace.enter(exchange);
        while (!trace.pending.isEmpty()) {
            trace.leave(trace.pending.remove());
        }
        return trace.hops;
    }

    private void enter(String exchange) {
        if (entered.add(exchange)) {
            pending.add(exchange);
        }
    }

    private void leave(String name) {
        Exchange exchange = vhost.exchanges.get(name);
        if (exchange == null) {
            message.keys().forEach(key -> reach(name, vhost.mailbox(key), key));
            return;
        }
        List<Binding> matches = new ArrayList<>();
        exchange.matcher.match(message, matches);
        matches.forEach(binding -> reach(name, binding.destination(), binding.key()));
        String alternate = exchange.alternate;
        if (matches.isEmpty() && alternate != null && (alternate.isEmpty() || vhost.exchanges.containsKey(alternate))) {
            step(name, Address.of(Address.Kind.EXCHANGE, alternate), null);
        }
    }

    private void reach(String from, @Nullable Destination destination, String key) {
        if (destination != null) {
            step(from, addressOf(destination), key);
        }
    }

    private void step(String from, Address to, @Nullable String key) {
        hops.add(new Hop(from, to, key));
        if (to.kind() == Address.Kind.EXCHANGE) {
            enter(to.name());
        }
    }

    /** A link's own queue stands for where the link leads. */
    private Address addressOf(Destination destination) {
        if (destination.name.startsWith(Link.QUEUE_PREFIX)) {
            for (Link link : vhost.links.values()) {
                if (destination.equals(link.inlet())) {
                    return link.spec.destination();
                }
            }
        }
        return destination.address();
    }
}
