package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.engine.view.ChannelView;
import dev.braidmq.engine.view.ConnectionView;
import dev.braidmq.engine.view.ConsumerView;
import dev.braidmq.engine.view.Peer;
import dev.braidmq.engine.view.Roster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The connections of every protocol: the sessions that have said who their client is. */
public final class Connections {
    /** Chooses connections, which is how a user sees only those that they may. */
    public interface Filter {
        boolean accepts(String vhost, String user, Peer peer);
    }

    private record Client(Session session, Peer peer) {}

    private record Held<T>(Client client, T thing) {}

    private final Core core;

    Connections(Core core) {
        this.core = core;
    }

    /** Returns the connections, each named by its addresses and then by what it calls itself, so a search finds either. */
    public Roster<ConnectionView> list(Filter filter) {
        return Roster.of(
                clients(filter),
                client -> client.session.vhost.name,
                client -> client.peer.name()
                        + (client.peer.properties().get("connection_name") instanceof Value.Chars own
                                ? " " + own.value()
                                : ""),
                client -> core.sessions.contains(client.session) ? view(client) : null);
    }

    public Map<String, Integer> countByProtocol(Filter filter) {
        Map<String, Integer> counts = new TreeMap<>();
        clients(filter).forEach(client -> counts.merge(client.peer.protocol(), 1, Integer::sum));
        return counts;
    }

    public Roster<ChannelView> channels(Filter filter) {
        List<Held<Leases>> all = new ArrayList<>();
        for (Client client : clients(filter)) {
            client.session.leases.forEach(leases -> all.add(new Held<>(client, leases)));
        }
        return Roster.of(
                all,
                held -> held.client.session.vhost.name,
                held -> ChannelView.name(held.client.peer, held.thing.number),
                held -> held.client.session.leases.contains(held.thing) ? view(held.client, held.thing) : null);
    }

    /** Returns the consumers, each named by its queue or topic. */
    public Roster<ConsumerView> consumers(Filter filter) {
        List<Held<Subscription>> all = new ArrayList<>();
        for (Client client : clients(filter)) {
            for (Leases leases : client.session.leases) {
                leases.consumers().forEach(subscription -> all.add(new Held<>(client, subscription)));
            }
        }
        return consumerRoster(all);
    }

    /** Returns the consumers of a queue, or those that read a topic as a stream. */
    public Roster<ConsumerView> consumersOf(String vhostName, Address address) {
        Vhost vhost = core.state.vhosts.get(vhostName);
        Destination found = vhost == null ? null : vhost.find(address);
        List<Held<Subscription>> all = new ArrayList<>();
        if (found instanceof Mailbox mailbox && mailbox.feed != null) {
            for (Subscription subscription : mailbox.feed.subscriptions) {
                Session session = subscription.leases.session;
                if (session.peer != null) {
                    all.add(new Held<>(new Client(session, session.peer), subscription));
                }
            }
        }
        return consumerRoster(all);
    }

    /** Sends clients away, each in its own protocol's manner, and returns how many there were. */
    public int close(Filter filter, String reason) {
        List<Client> going = clients(filter);
        going.forEach(client -> client.session.terminate(reason));
        return going.size();
    }

    private List<Client> clients(Filter filter) {
        List<Client> clients = new ArrayList<>();
        for (Session session : core.sessions) {
            Peer peer = session.peer;
            if (peer != null && filter.accepts(session.vhost.name, session.principal.name(), peer)) {
                clients.add(new Client(session, peer));
            }
        }
        return clients;
    }

    private static Roster<ConsumerView> consumerRoster(List<Held<Subscription>> all) {
        return Roster.of(
                all,
                held -> held.client.session.vhost.name,
                held -> held.thing.mailbox.guardedName(),
                held -> held.thing.active ? view(held.client, held.thing) : null);
    }

    private ConnectionView view(Client client) {
        Session session = client.session;
        int consumers = 0;
        long held = 0;
        for (Leases leases : session.leases) {
            consumers += leases.consumers().size();
            held += leases.heldCount;
        }
        return new ConnectionView(
                client.peer,
                session.vhost.name,
                session.principal.name(),
                session.sinceMillis,
                session.leases.size(),
                consumers,
                held,
                Traffic.flowOf(session.traffic, core.nowMillis));
    }

    private static ChannelView view(Client client, Leases leases) {
        return new ChannelView(
                client.peer,
                leases.number,
                client.session.vhost.name,
                client.session.principal.name(),
                leases.subscriptions.size(),
                leases.heldCount,
                leases.sharedPrefetch);
    }

    private static ConsumerView view(Client client, Subscription subscription) {
        Mailbox mailbox = subscription.mailbox;
        return new ConsumerView(
                view(client, subscription.leases),
                mailbox.guardedName(),
                mailbox instanceof Channel ? mailbox.name : null,
                subscription.consumer.tag(),
                subscription.options,
                subscription.window == Integer.MAX_VALUE ? 0 : subscription.window,
                subscription.leaseCount,
                !(mailbox.feed instanceof QueueFeed feed) || feed.serves(subscription));
    }
}
