package dev.braidmq.engine.session;

import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The connections of every protocol: the sessions that have said who their client is. */
public final class Connections {

    /** Chooses connections, which is how a user sees only those that they may. */
    public interface Filter {
        boolean accepts(String vhost, Principal user, Peer peer);
    }

    private record Client(Session session, Peer peer) {}

    private record Held<T>(Client client, T thing) {}

    private final Sessions sessions;
    private final VhostTable vhosts;
    private final Dispatchers dispatchers;

    public Connections(Sessions sessions, VhostTable vhosts, Dispatchers dispatchers) {
        this.sessions = sessions;
        this.vhosts = vhosts;
        this.dispatchers = dispatchers;
    }

    /**
     * Returns the connections, each named by its addresses and then by what it calls itself, so a search finds either.
     */
    public Roster<ConnectionView> list(Filter filter) {
        return Roster.of(
                clients(filter),
                client -> client.session.vhostName(),
                client -> client.peer.name()
                        + (client.peer.properties().get("connection_name") instanceof Value.Chars own
                                ? " " + own.value()
                                : ""),
                client -> sessions.isOpen(client.session) ? view(client) : null);
    }

    public Map<String, Integer> countByProtocol(Filter filter) {
        Map<String, Integer> counts = new TreeMap<>();
        clients(filter).forEach(client -> counts.merge(client.peer.protocol(), 1, Integer::sum));
        return counts;
    }

    public Roster<ChannelView> channels(Filter filter) {
        List<Held<Leases>> all = new ArrayList<>();
        for (Client client : clients(filter)) {
            client.session.consumers().all().forEach(leases -> all.add(new Held<>(client, leases)));
        }
        return Roster.of(
                all,
                held -> held.client.session.vhostName(),
                held -> ChannelView.name(held.client.peer, held.thing.number()),
                held -> !held.thing.isClosed() ? view(held.client, held.thing) : null);
    }

    /** Returns the consumers, each named by its queue or topic. */
    public Roster<ConsumerView> consumers(Filter filter) {
        List<Held<Subscription>> all = new ArrayList<>();
        for (Client client : clients(filter)) {
            for (Leases leases : client.session.consumers().all()) {
                leases.consumers().forEach(subscription -> all.add(new Held<>(client, subscription)));
            }
        }
        return consumerRoster(all);
    }

    /** Returns the consumers of a queue, or those that read a topic as a stream. */
    public Roster<ConsumerView> consumersOf(String vhostName, Address address) {
        Vhost vhost = vhosts.find(vhostName);
        Destination found = vhost == null ? null : vhost.find(address);
        List<Held<Subscription>> all = new ArrayList<>();
        if (found instanceof Mailbox mailbox && dispatchers.consumerCount(mailbox) > 0) {
            Map<Rights, Client> byRights = new HashMap<>();
            clients((any, user, peer) -> true).forEach(client -> byRights.put(client.session.rights(), client));
            for (Subscription subscription : dispatchers.of(mailbox).consumers()) {
                Client client = byRights.get(subscription.leases().rights());
                if (client != null) {
                    all.add(new Held<>(client, subscription));
                }
            }
        }
        return consumerRoster(all);
    }

    /** Sends clients away, each in its own protocol's manner, and returns how many there were. */
    public int close(Filter filter, String reason, Actor by) {
        List<Client> going = clients(filter);
        for (Client client : going) {
            by.in(client.session.vhostName())
                    .did(Action.DISCONNECT
                            .named(client.session.rights().principal().name())
                            .with("client", client.peer.remote()));
            client.session.terminate(reason);
        }
        return going.size();
    }

    private List<Client> clients(Filter filter) {
        List<Client> clients = new ArrayList<>();
        for (Session session : sessions.all()) {
            Peer peer = session.peer;
            if (peer != null
                    && filter.accepts(session.vhostName(), session.rights().principal(), peer)) {
                clients.add(new Client(session, peer));
            }
        }
        return clients;
    }

    private static Roster<ConsumerView> consumerRoster(List<Held<Subscription>> all) {
        return Roster.of(
                all,
                held -> held.client.session.vhostName(),
                held -> held.thing.mailbox().guardedName(),
                held -> held.thing.isActive() ? view(held.client, held.thing) : null);
    }

    private ConnectionView view(Client client) {
        Session session = client.session;
        int consumers = 0;
        long held = 0;
        for (Leases leases : session.consumers().all()) {
            consumers += leases.consumerCount();
            held += leases.heldCount();
        }
        return new ConnectionView(
                client.peer,
                session.vhostName(),
                session.rights().principal().name(),
                session.sinceMillis,
                session.consumers().all().size(),
                consumers,
                held,
                session.traffic().flow());
    }

    private static ChannelView view(Client client, Leases leases) {
        return new ChannelView(
                client.peer,
                leases.number(),
                client.session.vhostName(),
                client.session.rights().principal().name(),
                leases.subscriptionCount(),
                leases.heldCount(),
                leases.sharedPrefetch(),
                leases.mode());
    }

    private static ConsumerView view(Client client, Subscription subscription) {
        Mailbox mailbox = subscription.mailbox();
        return new ConsumerView(
                view(client, subscription.leases()),
                mailbox.guardedName(),
                mailbox instanceof Channel ? mailbox.name() : null,
                subscription.consumer().tag(),
                subscription.options(),
                subscription.prefetch(),
                subscription.heldCount(),
                subscription.leases().timeoutMillis(subscription),
                subscription.dispatcher().serves(subscription),
                mailbox.settings().singleActiveConsumer());
    }
}
