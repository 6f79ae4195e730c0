package dev.braidmq.engine.routing;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The way that the {@link Router} would send a message, step by step. Nothing is counted, and delays are passed. */
public final class RoutingDryRun {

    private final Vhost vhost;
    private final Routable message;
    private final Function<Destination, Address> shownAs;
    private final List<RouteStep> steps = new ArrayList<>();
    private final Set<String> entered = new HashSet<>();
    private final ArrayDeque<String> pending = new ArrayDeque<>();

    private RoutingDryRun(Vhost vhost, Routable message, Function<Destination, Address> shownAs) {
        this.vhost = vhost;
        this.message = message;
        this.shownAs = shownAs;
    }

    /** The function gives the address by which each place that the message reaches is shown. */
    public static List<RouteStep> of(
            Vhost vhost, String exchange, Routable message, Function<Destination, Address> shownAs) {
        RoutingDryRun run = new RoutingDryRun(vhost, message, shownAs);
        run.enter(exchange);
        while (!run.pending.isEmpty()) {
            run.leave(run.pending.remove());
        }
        return run.steps;
    }

    private void enter(String exchange) {
        if (entered.add(exchange)) {
            pending.add(exchange);
        }
    }

    private void leave(String name) {
        Exchange exchange = Exchange.in(vhost, name);
        if (exchange == null) {
            message.keys().forEach(key -> reach(name, Mailbox.in(vhost, key), key));
            return;
        }
        List<Binding> matches = new ArrayList<>();
        exchange.match(message, matches);
        matches.forEach(binding -> reach(name, binding.destination(), binding.key()));
        String alternate = exchange.alternate();
        if (matches.isEmpty() && alternate != null && (alternate.isEmpty() || vhost.hasExchange(alternate))) {
            step(name, Address.of(Address.Kind.EXCHANGE, alternate), null);
        }
    }

    private void reach(String from, @Nullable Destination destination, String key) {
        if (destination != null) {
            step(from, shownAs.apply(destination), key);
        }
    }

    private void step(String from, Address to, @Nullable String key) {
        steps.add(new RouteStep(from, to, key));
        if (to.kind() == Address.Kind.EXCHANGE) {
            enter(to.name());
        }
    }
}
