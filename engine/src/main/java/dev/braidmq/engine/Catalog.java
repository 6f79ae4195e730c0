package dev.braidmq.engine;

import dev.braidmq.engine.keyspace.ListViews;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.view.BindingView;
import dev.braidmq.engine.view.DiskView;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.engine.view.ExchangeView;
import dev.braidmq.engine.view.Flow;
import dev.braidmq.engine.view.GroupView;
import dev.braidmq.engine.view.Hop;
import dev.braidmq.engine.view.ListView;
import dev.braidmq.engine.view.QueueView;
import dev.braidmq.engine.view.Roster;
import dev.braidmq.engine.view.TopicView;
import dev.braidmq.engine.view.UndeliverableView;
import dev.braidmq.engine.view.WaitingDeadLetters;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What operators can see of destinations and of the store. It changes nothing. The caller has checked who may look. */
public final class Catalog {
    private final Core core;
    private final Ages ages;
    private final Views views;

    Catalog(Core core) {
        this.core = core;
        this.ages = new Ages(core);
        this.views = new Views(core, ages);
    }

    /** Returns the vhosts in which someone has permissions. */
    public List<String> vhostsOf(Principal principal) {
        return core.state.vhosts.values().stream()
                .filter(vhost -> principal.isAnonymous()
                        ? vhost.name.equals(Vhost.DEFAULT)
                        : vhost.permissions.containsKey(principal.name()))
                .map(vhost -> vhost.name)
                .toList();
    }

    /** Brings ages and rates up to date, and returns the engine's time. Call it at the start of each slice of work. */
    public long readClock() {
        core.readClock();
        return core.nowMillis;
    }

    /** Returns how many ages were only a lower bound so far, because their index pages had left memory. */
    public long estimates() {
        return ages.estimates();
    }

    /** Runs a task once the ages that were estimated have been looked up. */
    public void afterLookups(Runnable task) {
        ages.afterLookups(task);
    }

    /** Returns a number that grows whenever a destination is made, which tells a declaration from a repeated one. */
    public long madeCount() {
        return core.state.nextId();
    }

    public Roster<QueueView> queues(List<String> vhosts) {
        return roster(gather(vhosts, vhost -> vhost.queues.values()), views::queue);
    }

    /** Returns the topics that AMQP sees, which are those whose name no queue has had. */
    public Roster<QueueView> streams(List<String> vhosts) {
        return roster(gather(vhosts, Catalog::streamsOf), views::queue);
    }

    /** Describes a queue, or a topic that AMQP sees by that name. */
    public QueueView queue(String vhost, String name) {
        return views.queue(mailbox(vhost, name));
    }

    public Roster<ExchangeView> exchanges(List<String> vhosts) {
        return Roster.of(gather(vhosts, List::of), vhost -> vhost.name, vhost -> "", views::defaultExchange)
                .followedBy(roster(gather(vhosts, vhost -> vhost.exchanges.values()), views::exchange));
    }

    public ExchangeView exchange(String vhost, String name) {
        return name.isEmpty() ? views.defaultExchange(vhost(vhost)) : views.exchange(namedExchange(vhost, name));
    }

    /** Returns the bindings that clients made, each named by its source. */
    public Roster<BindingView> bindings(List<String> vhosts) {
        return bindingRoster(bindingsIn(vhosts));
    }

    public Export export(List<String> vhosts) {
        return new Export(gather(vhosts, List::of), core.state.nextId());
    }

    /** Returns the bindings that the default exchange behaves as if it had. */
    public Roster<BindingView> defaultBindings(List<String> vhosts) {
        List<Mailbox> all = new ArrayList<>(gather(vhosts, vhost -> vhost.queues.values()));
        all.addAll(gather(vhosts, Catalog::streamsOf));
        return defaultBindingRoster(all);
    }

    public Roster<BindingView> bindingsFrom(String vhost, String exchange) {
        return exchange.isEmpty()
                ? defaultBindings(List.of(vhost))
                : bindingRoster(List.copyOf(namedExchange(vhost, exchange).bindings));
    }

    public Roster<BindingView> bindingsTo(String vhost, Exchanges.Target target, String name) {
        if (target == Exchanges.Target.EXCHANGE) {
            return bindingRoster(
                    name.isEmpty() ? List.of() : namedExchange(vhost, name).incoming());
        }
        Mailbox mailbox = target == Exchanges.Target.TOPIC ? namedTopic(vhost, name) : mailbox(vhost, name);
        return defaultBindingRoster(mailbox.equals(mailbox.vhost.mailbox(name)) ? List.of(mailbox) : List.of())
                .followedBy(bindingRoster(mailbox.incoming()));
    }

    /** Returns the steps that a message would take from an exchange, without sending or counting it. */
    public List<Hop> trace(String vhost, String exchange, Envelope envelope) {
        return Trace.of(vhost(vhost), exchange(vhost, exchange).name(), core.routable(envelope));
    }

    public Roster<TopicView> topics(List<String> vhosts) {
        return roster(gather(vhosts, vhost -> vhost.topics.values()), views::topic);
    }

    public TopicView topic(String vhost, String name) {
        return views.topic(namedTopic(vhost, name));
    }

    /** Returns the channels and consumer groups, each named {@code TOPIC/NAME}. */
    public Roster<GroupView> groups(List<String> vhosts) {
        return groupsOf(gather(vhosts, vhost -> vhost.topics.values()));
    }

    public Roster<GroupView> groups(String vhost, String topic) {
        return groupsOf(List.of(namedTopic(vhost, topic)));
    }

    public GroupView group(String vhost, String topicName, GroupView.Kind kind, String name) {
        Topic topic = namedTopic(vhost, topicName);
        String otherwise = "no " + kind.label() + " '" + name + "' of " + topic.describe();
        return kind == GroupView.Kind.CHANNEL
                ? views.channel(found(topic.channels.get(name), otherwise))
                : views.group(found(topic.positions.get(topic.vhost.groups.get(name)), otherwise));
    }

    /** Returns the links, each named by its two ends. */
    public Roster<LinkStatus> links(List<String> vhosts) {
        return Roster.of(
                gather(vhosts, vhost -> vhost.links.values()),
                link -> link.vhost.name,
                link -> link.spec.source() + " " + link.spec.destination(),
                link -> link.vhost.links.containsKey(link.id)
                                && link.vhost.equals(core.state.vhosts.get(link.vhost.name))
                        ? link.feed(core).status()
                        : null);
    }

    public List<GroupMember> members(String vhost, String group) {
        return List.copyOf(found(vhost(vhost).groups.get(group), "no group '" + group + "'")
                .members
                .values());
    }

    public Roster<ListView> lists(List<String> vhosts) {
        return ListViews.all(core.state.keyspace, Set.copyOf(vhosts));
    }

    public ListView list(String vhost, int database, String name) {
        return found(
                ListViews.one(core.state.keyspace, vhost(vhost).name, database, name),
                "no list '" + name + "' in database " + database + " of vhost '" + vhost + "'; an empty list is none");
    }

    /** Returns what the undeliverable stores hold, with a row for each reason that has any messages. */
    public Roster<UndeliverableView> undeliverables(List<String> vhosts) {
        List<Cursor> all = gather(vhosts, vhost -> UndeliverableStore.cursorsFor(vhost, Address.ANY_REASON));
        all.removeIf(cursor -> cursor.readyCount() == 0);
        Function<Cursor, String> label =
                cursor -> UndeliverableReason.ofLane(cursor.lane).label();
        return Roster.of(
                all,
                cursor -> cursor.queue.vhost.name,
                label,
                cursor -> cursor.queue.deleted || cursor.readyCount() == 0
                        ? null
                        : views.undeliverable(cursor.queue.vhost, label.apply(cursor)));
    }

    /** Describes a vhost's undeliverable messages of one reason, or {@code all}. */
    public UndeliverableView undeliverable(String vhost, String reason) {
        return views.undeliverable(vhost(vhost), reason);
    }

    public List<WaitingDeadLetters> waitingDeadLetters(List<String> vhosts) {
        Set<String> chosen = Set.copyOf(vhosts);
        return core.deadLettering.waiting().stream()
                .filter(letters -> chosen.contains(letters.vhost()))
                .toList();
    }

    /** Returns how many messages a vhost has dropped for each reason since the broker started. */
    public Map<DropReason, Long> drops(String vhost) {
        return vhost(vhost).drops.totals();
    }

    public boolean hasVhost(String name) {
        return core.state.vhosts.containsKey(name);
    }

    /** Returns about how much memory Redis's keys take. */
    public long keyspaceBytes() {
        return core.state.keyspace.memoryBytes();
    }

    /** Returns what the clients of each protocol have sent and received. */
    public Map<String, Flow> flows(List<String> vhosts) {
        Map<String, Flow> flows = new TreeMap<>();
        for (Vhost vhost : gather(vhosts, List::of)) {
            vhost.protocolTraffic.forEach(
                    (protocol, traffic) -> flows.merge(protocol, Traffic.flowOf(traffic, core.nowMillis), Flow::plus));
        }
        return flows;
    }

    /** Measures the data folder on the read thread. The future completes on the engine thread. */
    public CompletableFuture<DiskView> disk() {
        return core.store
                .usage()
                .thenApply(usage -> new DiskView(
                        usage.usedBytes(),
                        usage.freeBytes(),
                        usage.neededBytes(),
                        core.store.isLowOnSpace(),
                        core.store.committedAddress(),
                        usage.syncs().count(),
                        usage.syncs().totalNanos(),
                        usage.syncs().within()));
    }

    private Roster<GroupView> groupsOf(List<Topic> topics) {
        List<Channel> channels = new ArrayList<>();
        List<Position> positions = new ArrayList<>();
        for (Topic topic : topics) {
            channels.addAll(topic.channels.values());
            positions.addAll(topic.positions.values());
        }
        Roster<GroupView> groups = Roster.of(
                positions,
                position -> position.topic.vhost.name,
                position -> position.topic.name + "/" + position.group.name,
                position -> position.exists() ? views.group(position) : null);
        return Roster.<Channel, GroupView>of(
                        channels,
                        channel -> channel.vhost.name,
                        channel -> channel.topic.name + "/" + channel.name,
                        channel -> channel.deleted ? null : views.channel(channel))
                .followedBy(groups);
    }

    static List<Topic> streamsOf(Vhost vhost) {
        return vhost.topics.values().stream()
                .filter(topic -> topic.role != StreamRole.HIDDEN)
                .toList();
    }

    private List<Binding> bindingsIn(List<String> vhosts) {
        List<Binding> all = new ArrayList<>();
        gather(vhosts, vhost -> vhost.exchanges.values()).forEach(exchange -> all.addAll(exchange.bindings));
        return all;
    }

    private static <D extends Destination, T> Roster<T> roster(List<D> all, Function<D, T> view) {
        return Roster.of(all, one -> one.vhost.name, one -> one.name, one -> one.deleted ? null : view.apply(one));
    }

    static Roster<BindingView> bindingRoster(List<Binding> all) {
        return Roster.of(
                all,
                binding -> binding.source().vhost.name,
                binding -> binding.source().name,
                binding -> binding.source().bindings.contains(binding) ? Views.binding(binding) : null);
    }

    private static Roster<BindingView> defaultBindingRoster(List<Mailbox> all) {
        return Roster.of(all, to -> to.vhost.name, to -> "", to -> to.deleted ? null : Views.defaultBinding(to));
    }

    /** A vhost that has been deleted since the caller chose it has nothing. */
    private <T> List<T> gather(List<String> vhosts, Function<Vhost, Collection<T>> part) {
        List<T> all = new ArrayList<>();
        for (String name : vhosts) {
            Vhost vhost = core.state.vhosts.get(name);
            if (vhost != null) {
                all.addAll(part.apply(vhost));
            }
        }
        return all;
    }

    private Mailbox mailbox(String vhost, String name) {
        return found(vhost(vhost).mailbox(name), vhost(vhost).noQueue(name).text());
    }

    private Exchange namedExchange(String vhost, String name) {
        return found(vhost(vhost).exchanges.get(name), "no " + vhost(vhost).describeExchange(name));
    }

    private Topic namedTopic(String vhost, String name) {
        return found(vhost(vhost).topics.get(name), "no " + vhost(vhost).describeTopic(name));
    }

    private Vhost vhost(String name) {
        return found(core.state.vhosts.get(name), "vhost " + name + " not found");
    }

    private static <T> T found(@Nullable T thing, String otherwise) {
        if (thing == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, otherwise);
        }
        return thing;
    }
}
