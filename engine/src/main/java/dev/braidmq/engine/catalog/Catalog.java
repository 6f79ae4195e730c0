package dev.braidmq.engine.catalog;

import dev.braidmq.engine.deadletter.DeadLettering;
import dev.braidmq.engine.deadletter.WaitingDeadLetters;
import dev.braidmq.engine.definitions.Export;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.GroupMember;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.keyspace.BacklogView;
import dev.braidmq.engine.keyspace.KeyspaceManager;
import dev.braidmq.engine.keyspace.ListView;
import dev.braidmq.engine.keyspace.StreamView;
import dev.braidmq.engine.keyspace.data.WaitingJobs;
import dev.braidmq.engine.link.LinkRunners;
import dev.braidmq.engine.link.LinkStatus;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.message.Dialects;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.Binding;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.routing.Routable;
import dev.braidmq.engine.routing.RouteStep;
import dev.braidmq.engine.routing.RoutingDryRun;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.stats.BrokerCounts;
import dev.braidmq.engine.stats.DropReason;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.undeliverable.UndeliverableReason;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.Store;
import dev.braidmq.store.space.Headroom;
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
    private final BrokerState state;
    private final EngineClock clock;
    private final Store store;
    private final Dialects dialects;
    private final Statistics statistics;
    private final GroupServices groups;
    private final LinkRunners links;
    private final KeyspaceManager keyspace;
    private final DeadLettering deadLettering;
    private final Views views;

    public Catalog(
            BrokerState state,
            EngineClock clock,
            Store store,
            Dialects dialects,
            Statistics statistics,
            GroupServices groups,
            LinkRunners links,
            KeyspaceManager keyspace,
            DeadLettering deadLettering,
            Views views) {
        this.state = state;
        this.clock = clock;
        this.store = store;
        this.dialects = dialects;
        this.statistics = statistics;
        this.groups = groups;
        this.links = links;
        this.keyspace = keyspace;
        this.deadLettering = deadLettering;
        this.views = views;
    }

    /** Brings ages and rates up to date, and returns the engine's time. Call it at the start of each slice of work. */
    public long readClock() {
        clock.refresh();
        return clock.nowMillis();
    }

    /** Returns how many ages were only a lower bound so far, because their index pages had left memory. */
    public long estimates() {
        return views.ages.estimates();
    }

    /** Runs a task once the ages that were estimated have been looked up. */
    public void afterLookups(Runnable task) {
        views.ages.afterLookups(task);
    }

    /** Returns a number that grows whenever a destination is made, which tells a declaration from a repeated one. */
    public long madeCount() {
        return state.destinations().nextId();
    }

    public Roster<QueueView> queues(List<String> vhosts) {
        return roster(gather(vhosts, Queue::allIn), views::queue);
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
        return Roster.of(gather(vhosts, List::of), vhost -> vhost.name(), vhost -> "", views::defaultExchange)
                .followedBy(roster(gather(vhosts, Exchange::allIn), views::exchange));
    }

    public ExchangeView exchange(String vhost, String name) {
        return name.isEmpty() ? views.defaultExchange(vhost(vhost)) : views.exchange(namedExchange(vhost, name));
    }

    public boolean isTopicExchange(String vhost, String name) {
        return Exchange.isTopic(vhost(vhost), name);
    }

    /** Returns the bindings that clients made, each named by its source. */
    public Roster<BindingView> bindings(List<String> vhosts) {
        return BindingView.roster(bindingsIn(vhosts));
    }

    public Export export(List<String> vhosts) {
        return new Export(gather(vhosts, List::of), state, groups.ownTopics());
    }

    /** Returns the bindings that the default exchange behaves as if it had. */
    public Roster<BindingView> defaultBindings(List<String> vhosts) {
        List<Mailbox> all = new ArrayList<>(gather(vhosts, Queue::allIn));
        all.addAll(gather(vhosts, Catalog::streamsOf));
        return defaultBindingRoster(all);
    }

    public Roster<BindingView> bindingsFrom(String vhost, String exchange) {
        return exchange.isEmpty()
                ? defaultBindings(List.of(vhost))
                : BindingView.roster(List.copyOf(namedExchange(vhost, exchange).bindings()));
    }

    public Roster<BindingView> bindingsTo(String vhost, Exchanges.Target target, String name) {
        if (target == Exchanges.Target.EXCHANGE) {
            return BindingView.roster(
                    name.isEmpty() ? List.of() : state.exchanges().bindingsTo(namedExchange(vhost, name)));
        }
        Mailbox mailbox = target == Exchanges.Target.TOPIC ? namedTopic(vhost, name) : mailbox(vhost, name);
        return defaultBindingRoster(mailbox.equals(Mailbox.in(mailbox.vhost(), name)) ? List.of(mailbox) : List.of())
                .followedBy(BindingView.roster(state.exchanges().bindingsTo(mailbox)));
    }

    /** Returns the steps that a message would take from an exchange, without sending or counting it. */
    public List<RouteStep> dryRun(String vhost, String exchange, Envelope envelope) {
        return RoutingDryRun.of(
                vhost(vhost),
                exchange(vhost, exchange).name(),
                new Routable(envelope, dialects.of(envelope)),
                state.links()::endOf);
    }

    public Roster<TopicView> topics(List<String> vhosts) {
        return roster(gather(vhosts, Topic::allIn), views::topic);
    }

    public TopicView topic(String vhost, String name) {
        return views.topic(namedTopic(vhost, name));
    }

    /** Returns the channels and consumer groups, each named {@code TOPIC/NAME}. */
    public Roster<GroupView> groups(List<String> vhosts) {
        return groupsOf(gather(vhosts, Topic::allIn));
    }

    public Roster<GroupView> groups(String vhost, String topic) {
        return groupsOf(List.of(namedTopic(vhost, topic)));
    }

    public GroupView group(String vhost, String topicName, GroupView.Kind kind, String name) {
        Topic topic = namedTopic(vhost, topicName);
        String otherwise = "no " + kind.label() + " '" + name + "' of " + topic.describe();
        return kind == GroupView.Kind.CHANNEL
                ? views.channel(found(topic.channels().find(name), otherwise))
                : views.group(found(state.groups().offsetsOf(name, topic), otherwise));
    }

    /** Returns the links, each named by its two ends. */
    public Roster<LinkStatus> links(List<String> vhosts) {
        return Roster.of(
                gather(vhosts, state.links()::in),
                link -> link.vhost().name(),
                link -> link.spec().source() + " " + link.spec().destination(),
                link -> state.links().has(link) ? links.status(link) : null);
    }

    public List<GroupMember> members(String vhost, String group) {
        return groups.coordinator()
                .members(found(state.groups().find(vhost(vhost), group), "no group '" + group + "'"));
    }

    public Roster<ListView> lists(List<String> vhosts) {
        return keyspace.lists(Set.copyOf(vhosts));
    }

    public Roster<StreamView> redisStreams(List<String> vhosts) {
        return keyspace.streams(Set.copyOf(vhosts));
    }

    public Roster<BacklogView> redisBacklogs(List<String> vhosts) {
        return keyspace.backlogs(Set.copyOf(vhosts));
    }

    public Map<String, WaitingJobs> waitingJobs(List<String> vhosts) {
        return keyspace.waitingJobs(vhosts);
    }

    public ListView list(String vhost, int database, String name) {
        return found(
                keyspace.list(vhost(vhost), database, name),
                "no list '" + name + "' in database " + database + " of vhost '" + vhost + "'; an empty list is none");
    }

    /** Returns what the undeliverable stores hold, with a row for each reason that has any messages. */
    public Roster<UndeliverableView> undeliverables(List<String> vhosts) {
        List<Cursor> all = gather(vhosts, vhost -> state.undeliverable().cursorsFor(vhost, Address.ANY_REASON));
        all.removeIf(cursor -> cursor.readyCount() == 0);
        Function<Cursor, String> label =
                cursor -> UndeliverableReason.ofLane(cursor.lane()).label();
        return Roster.of(
                all,
                cursor -> cursor.queue().vhost().name(),
                label,
                cursor -> cursor.queue().isDeleted() || cursor.readyCount() == 0
                        ? null
                        : views.undeliverable(cursor.queue().vhost(), label.apply(cursor)));
    }

    /** Describes a vhost's undeliverable messages of one reason, or {@code all}. */
    public UndeliverableView undeliverable(String vhost, String reason) {
        return views.undeliverable(vhost(vhost), reason);
    }

    public List<WaitingDeadLetters> waitingDeadLetters(List<String> vhosts) {
        Set<String> chosen = Set.copyOf(vhosts);
        return deadLettering.waiting().stream()
                .filter(letters -> chosen.contains(letters.vhost()))
                .toList();
    }

    /** Returns how many messages a vhost has dropped for each reason since the broker started. */
    public Map<DropReason, Long> drops(String vhost) {
        return statistics.drops(vhost(vhost));
    }

    /** Returns how many messages a vhost's queues and topics have left out as duplicates since the broker started. */
    public long duplicates(String vhost) {
        return statistics.duplicatesIn(vhost(vhost));
    }

    public boolean hasVhost(String name) {
        return state.vhosts().find(name) != null;
    }

    /** Returns about how much memory Redis's keys take. */
    public long keyspaceBytes() {
        return state.keys().keyspace().memoryBytes();
    }

    /** Returns what the clients of each protocol have sent and received. */
    public Map<String, Flow> flows(List<String> vhosts) {
        Map<String, Flow> flows = new TreeMap<>();
        for (Vhost vhost : gather(vhosts, List::of)) {
            statistics.flowsByProtocol(vhost).forEach((protocol, flow) -> flows.merge(protocol, flow, Flow::plus));
        }
        return flows;
    }

    /** Returns the addresses for which any delayed messages or retries wait. */
    public Roster<DelayedView> delayed(List<String> vhosts) {
        return DelayedView.allIn(Set.copyOf(vhosts), state.delays(), state.destinations());
    }

    /** Returns how many wait in each vhost that has any. */
    public Map<String, Long> delayedCounts() {
        return DelayedView.countsByVhost(state.delays(), state.destinations());
    }

    /** Returns what holds disk space. The views named {@link SpaceHolder#SMALL_KEYS} are one for each database. */
    public Roster<SpaceHolder> spaceHolders(List<String> vhosts) {
        List<Roster<SpaceHolder>> parts = gather(vhosts, vhost -> List.of(SpaceHolders.in(vhost, state)));
        parts.add(SpaceHolders.delaysIn(Set.copyOf(vhosts), state));
        return Roster.joined(parts);
    }

    /** Returns the size of the bodies that are on their way in or out, and of the messages of open transactions. */
    public long stagedBytes() {
        return state.destinations().index().pinnedBytes();
    }

    /** Measures the data folder on the read thread. The future completes on the engine thread. */
    public CompletableFuture<DiskView> disk() {
        return store.usage()
                .thenApply(usage -> new DiskView(
                        usage.sizes().totalBytes(),
                        usage.freeBytes(),
                        usage.neededBytes(),
                        store.isLowOnSpace(),
                        usage.reserveBytes(),
                        store.headroom() == Headroom.RESERVE,
                        usage.isHeldByBackup(),
                        usage.sizes().byLabel(),
                        store.committedAddress(),
                        usage.syncs().count(),
                        usage.syncs().totalNanos(),
                        usage.syncs().within()));
    }

    public BrokerCounts counts() {
        return statistics.counts();
    }

    private Roster<GroupView> groupsOf(List<Topic> topics) {
        List<Channel> channels = new ArrayList<>();
        List<ConsumerOffsets> allOffsets = new ArrayList<>();
        for (Topic topic : topics) {
            channels.addAll(topic.channels().all());
            allOffsets.addAll(ConsumerOffsets.allIn(topic));
        }
        Roster<GroupView> ofGroups = Roster.of(
                allOffsets,
                offsets -> offsets.topic().vhost().name(),
                offsets -> offsets.topic().name() + "/" + offsets.group().name(),
                offsets -> offsets.exists() ? views.group(offsets) : null);
        return Roster.<Channel, GroupView>of(
                        channels,
                        channel -> channel.vhost().name(),
                        channel -> channel.topic().name() + "/" + channel.name(),
                        channel -> channel.isDeleted() ? null : views.channel(channel))
                .followedBy(ofGroups);
    }

    static List<Topic> streamsOf(Vhost vhost) {
        return Topic.allIn(vhost).stream()
                .filter(topic -> topic.role() != StreamRole.HIDDEN)
                .toList();
    }

    private List<Binding> bindingsIn(List<String> vhosts) {
        List<Binding> all = new ArrayList<>();
        gather(vhosts, Exchange::allIn).forEach(exchange -> all.addAll(exchange.bindings()));
        return all;
    }

    private static <D extends Destination, T> Roster<T> roster(List<D> all, Function<D, T> view) {
        return Roster.of(
                all, one -> one.vhost().name(), one -> one.name(), one -> one.isDeleted() ? null : view.apply(one));
    }

    private static Roster<BindingView> defaultBindingRoster(List<Mailbox> all) {
        return Roster.of(
                all, to -> to.vhost().name(), to -> "", to -> to.isDeleted() ? null : BindingView.ofDefault(to));
    }

    /** A vhost that has been deleted since the caller chose it has nothing. */
    private <T> List<T> gather(List<String> vhosts, Function<Vhost, Collection<T>> part) {
        List<T> all = new ArrayList<>();
        for (String name : vhosts) {
            Vhost vhost = state.vhosts().find(name);
            if (vhost != null) {
                all.addAll(part.apply(vhost));
            }
        }
        return all;
    }

    private Mailbox mailbox(String vhost, String name) {
        return found(Mailbox.in(vhost(vhost), name), vhost(vhost).noQueue(name).text());
    }

    private static <T> T found(@Nullable T thing, String otherwise) {
        if (thing == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, otherwise);
        }
        return thing;
    }

    private Exchange namedExchange(String vhost, String name) {
        return Exchange.require(vhost(vhost), name);
    }

    private Topic namedTopic(String vhost, String name) {
        return Topic.require(vhost(vhost), name);
    }

    private Vhost vhost(String name) {
        return state.vhosts().require(name);
    }
}
