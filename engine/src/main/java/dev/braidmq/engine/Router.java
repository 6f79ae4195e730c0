package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Routable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows a message through exchanges, visiting each once however they are bound to one another. */
final class Router {
    private static final String DELAY_HEADER = "x-delay";
    private static final long MAX_DELAY_MILLIS = 10 * Durations.MAX_MILLIS;

    private final ArrayDeque<Exchange> pending = new ArrayDeque<>();
    private final List<Binding> matches = new ArrayList<>();
    private final Core core;
    private long visit;

    /** What the message at hand adds to the counts of the exchanges that it passes. */
    private int counted;

    Router(Core core) {
        this.core = core;
    }

    /**
     * Routes from the exchange of a name. One that does not exist leads nowhere.
     *
     * @param mayDelay false for a message that has had its delay
     */
    Routes route(Vhost vhost, String exchangeName, Routable message, boolean mayDelay) {
        counted = 1;
        return follow(vhost, exchangeName, message, mayDelay);
    }

    /** Finds the same routes for a message that may not be sent after all, so that no exchange counts it. */
    Routes probe(Vhost vhost, String exchangeName, Routable message, boolean mayDelay) {
        counted = 0;
        return follow(vhost, exchangeName, message, mayDelay);
    }

    /** Says why an exchange routes a message nowhere. */
    static String describeNoRoute(Vhost vhost, String exchangeName, String routingKey) {
        if (exchangeName.isEmpty()) {
            return vhost.describeQueue(routingKey) + " is missing";
        }
        return vhost.describeExchange(exchangeName)
                + (vhost.exchanges.containsKey(exchangeName)
                        ? " has no route for '" + routingKey + "'"
                        : " is missing");
    }

    private Routes follow(Vhost vhost, String exchangeName, Routable message, boolean mayDelay) {
        visit++;
        pending.clear();
        Routes routes = new Routes();
        enter(vhost, exchangeName, message, routes);
        for (Exchange exchange = pending.poll(); exchange != null; exchange = pending.poll()) {
            exchange.count(Traffic.Event.PUBLISHED, mayDelay ? counted : 0, core.nowMillis);
            long delayMillis = mayDelay && exchange.spec.type() == ExchangeType.DELAYED ? delayOf(message) : 0;
            if (delayMillis > 0) {
                routes.delayMillis = delayMillis;
                routes.delaying = Routes.with(routes.delaying, exchange);
                continue;
            }
            exchange.matcher.match(message, matches);
            exchange.count(Traffic.Event.DELIVERED, matches.isEmpty() ? 0 : counted, core.nowMillis);
            if (matches.isEmpty() && exchange.alternate != null) {
                enter(vhost, exchange.alternate, message, routes);
            }
            for (int i = 0; i < matches.size(); i++) {
                reach(matches.get(i).destination(), routes);
            }
            matches.clear();
        }
        return routes;
    }

    private void enter(Vhost vhost, String exchangeName, Routable message, Routes routes) {
        if (!exchangeName.isEmpty()) {
            reach(vhost.exchanges.get(exchangeName), routes);
            return;
        }
        int routesBefore = routes.size();
        for (int i = 0; i < message.keys().size(); i++) {
            String key = message.keys().get(i);
            Mailbox mailbox = vhost.mailbox(key);
            ReplyAddress reply = mailbox == null ? vhost.replyAddresses.get(key) : null;
            reach(mailbox, routes);
            if (reply != null && !routes.replies.contains(reply)) {
                routes.replies = Routes.with(routes.replies, reply);
            }
        }
        vhost.defaultExchangeTraffic.count(Traffic.Event.PUBLISHED, counted, core.nowMillis);
        vhost.defaultExchangeTraffic.count(
                Traffic.Event.DELIVERED, routes.size() > routesBefore ? counted : 0, core.nowMillis);
    }

    private void reach(@Nullable Destination destination, Routes routes) {
        if (destination != null && destination.visit != visit) {
            destination.visit = visit;
            if (destination instanceof Exchange exchange) {
                pending.add(exchange);
            } else {
                routes.mailboxes.add((Mailbox) destination);
            }
        }
    }

    /** Clients send the delay as any kind of number, or as digits. Anything else means none. */
    private static long delayOf(Routable message) {
        Value delay = message.headers().get(DELAY_HEADER);
        long millis = 0;
        if (delay instanceof Value.Whole whole) {
            millis = whole.value();
        } else if (delay instanceof Value.Real real) {
            millis = (long) Math.ceil(real.value());
        } else if (delay instanceof Value.Chars chars && chars.value().matches("\\d{1,18}")) {
            millis = Long.parseLong(chars.value());
        }
        return Math.min(millis, MAX_DELAY_MILLIS);
    }
}
