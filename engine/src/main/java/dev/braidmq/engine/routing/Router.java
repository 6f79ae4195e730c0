package dev.braidmq.engine.routing;

import dev.braidmq.engine.delivery.ReplyAddress;
import dev.braidmq.engine.delivery.ReplyAddresses;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.message.Dialects;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.value.Durations;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.index.OffsetSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows a message through exchanges, visiting each once however they are bound to one another. */
public final class Router {
    private static final String DELAY_HEADER = "x-delay";
    static final long MAX_DELAY_MILLIS = 10 * Durations.MAX_MILLIS;

    /** Up to so many places are told apart by comparing them. */
    private static final int MAX_SCANNED = 8;

    private final Dialects dialects;
    private final EngineClock clock;
    private final Statistics statistics;
    private final ReplyAddresses replyAddresses;
    /** Where the message at hand has been, and their ids once that is many places. Those often come in ranges. */
    private final List<Destination> visited = new ArrayList<>();

    private @Nullable OffsetSet visitedIds;
    private final ArrayDeque<Exchange> pending = new ArrayDeque<>();
    private final List<Binding> matches = new ArrayList<>();

    /** What the message at hand adds to the counts of the exchanges that it passes. */
    private int counted;

    public Router(Dialects dialects, EngineClock clock, Statistics statistics, ReplyAddresses replyAddresses) {
        this.dialects = dialects;
        this.clock = clock;
        this.statistics = statistics;
        this.replyAddresses = replyAddresses;
    }

    /**
     * Routes from the exchange of a name. One that does not exist leads nowhere.
     *
     * @param mayDelay false for a message that has had its delay
     */
    public Routes route(Vhost vhost, String exchangeName, Envelope envelope, boolean mayDelay) {
        counted = 1;
        return follow(vhost, exchangeName, new Routable(envelope, dialects.of(envelope)), mayDelay);
    }

    /** Finds the same routes for a message that may not be sent after all, so that no exchange counts it. */
    public Routes probe(Vhost vhost, String exchangeName, Envelope envelope, boolean mayDelay) {
        counted = 0;
        return follow(vhost, exchangeName, new Routable(envelope, dialects.of(envelope)), mayDelay);
    }

    /** Returns the envelope that a message has once it is delayed. Its delay is negated, so no exchange delays it again. */
    Envelope delayed(Envelope envelope, long delayMillis) {
        return dialects.of(envelope).withHeaders(envelope, Map.of(DELAY_HEADER, new Value.Whole(-delayMillis)));
    }

    /** Says why an exchange routes a message nowhere. */
    public static String describeNoRoute(Vhost vhost, String exchangeName, String routingKey) {
        if (exchangeName.isEmpty()) {
            return vhost.describeQueue(routingKey) + " is missing";
        }
        return vhost.describeExchange(exchangeName)
                + (vhost.hasExchange(exchangeName) ? " has no route for '" + routingKey + "'" : " is missing");
    }

    private Routes follow(Vhost vhost, String exchangeName, Routable message, boolean mayDelay) {
        visited.clear();
        visitedIds = null;
        pending.clear();
        Routes routes = new Routes();
        enter(vhost, exchangeName, message, routes);
        for (Exchange exchange = pending.poll(); exchange != null; exchange = pending.poll()) {
            Traffic traffic = statistics.trafficOf(exchange);
            traffic.count(Traffic.Event.PUBLISHED, mayDelay ? counted : 0, clock.uptimeMillis());
            long delayMillis = mayDelay && exchange.spec().type() == ExchangeType.DELAYED ? delayOf(message) : 0;
            if (delayMillis > 0) {
                routes.delayMillis = delayMillis;
                routes.delaying = Routes.with(routes.delaying, exchange);
                continue;
            }
            exchange.match(message, matches);
            traffic.count(Traffic.Event.DELIVERED, matches.isEmpty() ? 0 : counted, clock.uptimeMillis());
            String alternate = exchange.alternate();
            if (matches.isEmpty() && alternate != null) {
                enter(vhost, alternate, message, routes);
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
            reach(Exchange.in(vhost, exchangeName), routes);
            return;
        }
        int routesBefore = routes.size();
        for (int i = 0; i < message.keys().size(); i++) {
            String key = message.keys().get(i);
            Mailbox mailbox = Mailbox.in(vhost, key);
            ReplyAddress reply = mailbox == null ? replyAddresses.find(vhost, key) : null;
            reach(mailbox, routes);
            if (reply != null && !routes.replies.contains(reply)) {
                routes.replies = Routes.with(routes.replies, reply);
            }
        }
        Traffic traffic = statistics.defaultExchangeTraffic(vhost);
        traffic.count(Traffic.Event.PUBLISHED, counted, clock.uptimeMillis());
        traffic.count(Traffic.Event.DELIVERED, routes.size() > routesBefore ? counted : 0, clock.uptimeMillis());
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

    private void reach(@Nullable Destination destination, Routes routes) {
        if (destination != null && isFirstVisit(destination)) {
            if (destination instanceof Exchange exchange) {
                pending.add(exchange);
            } else {
                routes.mailboxes().add((Mailbox) destination);
            }
        }
    }

    private boolean isFirstVisit(Destination destination) {
        if (visited.size() < MAX_SCANNED) {
            return !visited.contains(destination) && visited.add(destination);
        }
        if (visitedIds == null) {
            visitedIds = new OffsetSet();
            for (Destination earlier : visited) {
                visitedIds.add(earlier.id());
            }
        }
        long countBefore = visitedIds.size();
        visitedIds.add(destination.id());
        return visitedIds.size() > countBefore;
    }
}
