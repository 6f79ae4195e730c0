package dev.braidmq.engine;

import dev.braidmq.engine.access.AccessRules;
import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.access.Users;
import dev.braidmq.engine.audit.AuditTrail;
import dev.braidmq.engine.backlog.BacklogServices;
import dev.braidmq.engine.backlog.Backlogs;
import dev.braidmq.engine.backlog.UndeliverableRedrive;
import dev.braidmq.engine.catalog.Ages;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.Views;
import dev.braidmq.engine.damage.DamageList;
import dev.braidmq.engine.damage.DamageServices;
import dev.braidmq.engine.deadletter.DeadLetterRouter;
import dev.braidmq.engine.deadletter.DeadLettering;
import dev.braidmq.engine.dedup.Deduplicator;
import dev.braidmq.engine.definitions.Importer;
import dev.braidmq.engine.delay.DamagedTimers;
import dev.braidmq.engine.delay.Delays;
import dev.braidmq.engine.delivery.Consumers;
import dev.braidmq.engine.delivery.Dispatcher;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.delivery.ReplyAddresses;
import dev.braidmq.engine.group.GroupCoordinator;
import dev.braidmq.engine.group.GroupServices;
import dev.braidmq.engine.group.Groups;
import dev.braidmq.engine.group.OffsetCommits;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.group.PartitionLocks;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.keyed.KeyedPickers;
import dev.braidmq.engine.keyspace.DamagedValues;
import dev.braidmq.engine.keyspace.KeyspaceManager;
import dev.braidmq.engine.keyspace.LostKeys;
import dev.braidmq.engine.keyspace.events.KeyNotifier;
import dev.braidmq.engine.link.LinkInlets;
import dev.braidmq.engine.link.LinkRunners;
import dev.braidmq.engine.link.LinkSender;
import dev.braidmq.engine.link.Links;
import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.PublishRates;
import dev.braidmq.engine.message.Dialects;
import dev.braidmq.engine.message.LargeBodies;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.policy.Policies;
import dev.braidmq.engine.pop.PopDispatchers;
import dev.braidmq.engine.pop.PopServices;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.prepared.PreparedChecks;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.publish.AdmissionControl;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.publish.PublishServices;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.publish.TopicBatches;
import dev.braidmq.engine.queue.AbandonedQueues;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.DeathCause;
import dev.braidmq.engine.queue.Deferrals;
import dev.braidmq.engine.queue.ExclusiveQueues;
import dev.braidmq.engine.queue.IgnoredArguments;
import dev.braidmq.engine.queue.PriorityPicker;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueDeletion;
import dev.braidmq.engine.queue.QueueDispatcher;
import dev.braidmq.engine.queue.QueueFactory;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.queue.Verdicts;
import dev.braidmq.engine.queue.returns.RetryDelays;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.routing.MovesInReserve;
import dev.braidmq.engine.routing.Router;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.Environment;
import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.runtime.RandomNames;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.session.Administrators;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.session.SessionParts;
import dev.braidmq.engine.session.Sessions;
import dev.braidmq.engine.session.VhostDeletions;
import dev.braidmq.engine.session.Vhosts;
import dev.braidmq.engine.settings.QueueSettings;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.stats.Statistics;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.ChannelDispatcher;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicDispatcher;
import dev.braidmq.engine.topic.TopicManager;
import dev.braidmq.engine.topic.TopicMessages;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.topic.Widening;
import dev.braidmq.engine.undeliverable.Undeliverables;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.space.Headroom;

/**
 * Makes each feature's volatile side, and gives it the collaborators that it needs. Only the {@link Engine} knows this
 * class.
 *
 * <p>Features are made from the bottom up. Where one must call another that is above it, it has an interface for that,
 * and is given a method of this class, since the other does not exist yet.
 */
final class Features {
    final Recorder recorder;
    final MemoryBudget budget;
    final AuditTrail audit;
    final Dialects dialects;
    final LargeBodies bodies;
    final RandomNames names;
    final Dispatchers dispatchers;
    final Policies policies;
    final CursorProgress progress;
    final Undeliverables undeliverables;
    final Delays delays;
    final Deduplicator deduplicator;
    final Firehose firehose;
    final DeadLettering deadLettering;
    final PreparedChecks preparedChecks;
    final KeyNotifier keyNotifier;
    final KeyspaceManager keyspace;
    final LinkRunners links;
    final DamageList damage;
    final Sessions sessions;
    final Logins logins;
    final Users users;
    final Vhosts vhosts;
    final VhostDeletions vhostDeletions;
    final Administrators administrators;
    final Importer importer;
    final Catalog catalog;
    final Connections connections;

    private final EngineOptions options;
    private final BrokerState state;
    private final Store store;
    private final Scheduler scheduler;
    private final EngineClock clock;

    private final PublishRates rates = new PublishRates();
    private final Statistics statistics;
    private final MessageBlobs blobs;
    private final Appender appender;
    private final Enqueuer enqueuer;
    private final PopDispatchers pops;

    // What each dispatcher and each session's commands are given.
    private final QueueDispatcher.Services forQueueDispatchers;
    private final TopicDispatcher.Services forTopicDispatchers;
    private final Queues.Services forQueues;
    private final Topics.Services forTopics;
    private final GroupServices forGroups;
    private final Exchanges.Services forExchanges;
    private final Partitions.Services forPartitions;
    private final PreparedMessages.Services forPrepared;
    private final PublishServices forPublishers;
    private final Links.Services forLinks;
    private final BacklogServices forBacklogs;

    Features(
            EngineOptions options,
            Environment environment,
            BrokerState state,
            Store store,
            Scheduler scheduler,
            EngineClock clock) {
        this.options = options;
        this.state = state;
        this.store = store;
        this.scheduler = scheduler;
        this.clock = clock;
        DestinationTable destinations = state.destinations();

        // Messages, and the way into a mailbox.
        recorder = new Recorder(store, clock, scheduler, state.formatLevel());
        budget = new MemoryBudget(
                options.heap(),
                state.vhosts().ledger(),
                state.keys().keyspace()::memoryBytes,
                () -> store.headroom() == Headroom.RESERVE);
        audit = new AuditTrail(clock, environment.loop());
        names = new RandomNames(environment.random());
        statistics = new Statistics(clock, destinations);
        dialects = new Dialects(options.dialects());
        blobs = new MessageBlobs(store, dialects, options.partBytes());
        bodies = new LargeBodies(recorder, store, destinations.index(), blobs, budget);
        dispatchers = new Dispatchers(scheduler, budget, this::newDispatcher);
        appender = new Appender(recorder, clock, dialects, statistics, budget, dispatchers);
        policies =
                new Policies(recorder, budget, scheduler, state.policies(), destinations, dispatchers, this::changing);
        delays = new Delays(scheduler, recorder, state.delays(), blobs, appender, new DelayRouter());

        // Routing and dead letters.
        progress = new CursorProgress(recorder, scheduler, statistics, dispatchers);
        QueueFactory queueFactory = new QueueFactory(recorder, destinations, policies, dispatchers);
        ReplyAddresses replyAddresses = new ReplyAddresses(names);
        undeliverables = new Undeliverables(
                recorder,
                scheduler,
                clock,
                state.undeliverable(),
                blobs,
                appender,
                progress,
                statistics,
                options.undeliverable());
        Router router = new Router(dialects, clock, statistics, replyAddresses);
        deduplicator = new Deduplicator(
                recorder, scheduler, clock, state.dedup(), blobs, progress, statistics, environment.random());
        enqueuer = new Enqueuer(
                clock,
                blobs,
                router,
                appender,
                deduplicator,
                delays,
                undeliverables,
                statistics,
                this::deadLetterOverflow,
                new MovesInReserve(store, delays, state.undeliverable()));
        firehose = new Firehose(recorder, state.vhosts(), router, enqueuer, newAdmissionControl());
        DeadLetterRouter deadLetterRouter =
                new DeadLetterRouter(router, enqueuer, blobs, appender, queueFactory, undeliverables);
        deadLettering = new DeadLettering(
                recorder, scheduler, clock, destinations, blobs, progress, statistics, deadLetterRouter);

        // Queues, topics and groups.
        ExclusiveQueues exclusive = new ExclusiveQueues();
        QueueDeletion queueDeletion =
                new QueueDeletion(recorder, destinations, dispatchers, delays, statistics, exclusive, deadLettering);
        TopicManager topics = new TopicManager(
                recorder,
                destinations,
                state.topics(),
                policies,
                dispatchers,
                delays,
                statistics,
                queueDeletion,
                deadLettering,
                this::declared);
        TopicMessages messages = new TopicMessages(recorder, state.topics().locators(), blobs);
        Widening widening = new Widening(recorder, clock, dispatchers);
        OffsetCommits commits = new OffsetCommits(scheduler, recorder);
        GroupCoordinator coordinator = new GroupCoordinator(state.groups(), options.groupTopics(), commits, topics);
        preparedChecks = new PreparedChecks(recorder, scheduler, blobs, messages, undeliverables);

        // Keys and links.
        KeyspaceManager.Limits keyLimits = new KeyspaceManager.Limits(
                options.keyspaceBytes(),
                options.leastPageBytes(),
                options.heap().listBytes(),
                options.partBytes(),
                options.store().tailEntries() / 4);
        keyNotifier = new KeyNotifier(recorder, state.notifications());
        keyspace = new KeyspaceManager(
                scheduler,
                recorder,
                blobs,
                state.vhosts(),
                statistics,
                state.keys().keyspace(),
                keyNotifier,
                store,
                keyLimits,
                budget,
                environment.random());
        LinkInlets inlets = new LinkInlets(recorder, state.exchanges(), queueFactory, queueDeletion, topics, exclusive);
        LinkSender.Services sending = new LinkSender.Services(
                clock,
                store,
                blobs,
                state.links(),
                state.policies(),
                rates,
                router,
                enqueuer,
                undeliverables,
                environment.random());
        links = new LinkRunners(
                state.links(),
                new LinkRunners.Services(
                        scheduler,
                        state.users(),
                        rights -> newConsumers(rights, budget.openOwnAccount(), statistics.openSession(rights.vhost())),
                        dispatchers,
                        keyspace,
                        inlets,
                        sending));

        // That is 16,384, and shrinks with the other sizes under the simulator.
        int maxInReserve = options.partBytes() / 8;
        Deferrals deferrals = new Deferrals(clock, progress, () -> store.headroom() == Headroom.RESERVE, maxInReserve);
        KeyedPickers pickers = new KeyedPickers(
                new KeyedPickers.Services(store, blobs, progress, dispatchers),
                state.scratch(),
                budget,
                options.keyedCacheBytes());
        forQueueDispatchers = new QueueDispatcher.Services(
                scheduler,
                recorder,
                clock,
                blobs,
                statistics,
                dispatchers,
                progress,
                new Verdicts(progress, delays, deferrals, new RetryDelays(environment.random()), deadLettering),
                deferrals,
                deadLettering,
                pickers);
        forTopicDispatchers =
                new TopicDispatcher.Services(scheduler, recorder, blobs, statistics, dispatchers, coordinator);
        forQueues = new Queues.Services(
                recorder,
                budget,
                scheduler,
                clock,
                names,
                dispatchers,
                progress,
                queueFactory,
                queueDeletion,
                exclusive,
                new AbandonedQueues(scheduler, queueDeletion, exclusive),
                new IgnoredArguments(),
                replyAddresses,
                topics);
        forTopics = new Topics.Services(recorder, budget, clock, topics, dispatchers, progress, delays, coordinator);
        forGroups = new GroupServices(
                recorder,
                budget,
                clock,
                statistics,
                dispatchers,
                topics,
                state.groups(),
                options.groupTopics(),
                coordinator,
                commits,
                new PartitionLocks(scheduler, budget));
        forExchanges = new Exchanges.Services(
                recorder, budget, destinations, state.exchanges(), policies, delays, links, links);
        forPartitions = new Partitions.Services(scheduler, blobs, messages, widening, forGroups);
        pops = new PopDispatchers(new PopServices(scheduler, store, blobs, messages, pickers, forGroups, maxInReserve));
        forPrepared =
                new PreparedMessages.Services(recorder, clock, blobs, messages, appender, deduplicator, preparedChecks);
        forPublishers = new PublishServices(
                recorder, scheduler, budget, blobs, bodies, router, enqueuer, deduplicator, delays, messages);
        forLinks = new Links.Services(recorder, budget, clock, state.links(), links, queueFactory);
        forBacklogs = new BacklogServices(
                recorder,
                store,
                budget,
                blobs,
                progress,
                keyspace,
                state.undeliverable(),
                new UndeliverableRedrive(blobs, router, enqueuer, appender),
                enqueuer,
                widening,
                forGroups,
                delays,
                state.delays(),
                deadLettering);

        // Clients and operators.
        damage = new DamageList(new DamageServices(
                scheduler,
                store,
                destinations,
                forGroups,
                progress,
                new DamagedTimers(recorder, state.delays(), delays),
                deadLettering,
                undeliverables,
                new DamagedValues(keyspace),
                new LostKeys(keyspace),
                links));
        AccessRules rules = new AccessRules(options.access(), state.users(), state.vhosts());
        sessions =
                new Sessions(recorder, clock, scheduler, state.vhosts(), state.users(), rules, audit, this::newSession);
        logins = new Logins(recorder, budget, state.users(), rules, audit, environment);
        users = new Users(recorder, budget, state.users(), state.vhosts(), rules, sessions::reviewAccess);
        // That is 512, and shrinks with the other sizes under the simulator.
        int maxDeletedAtOnce = options.partBytes() / 256;
        vhostDeletions = new VhostDeletions(
                recorder, scheduler, destinations, sessions, dispatchers, links, undeliverables, maxDeletedAtOnce);
        vhosts = new Vhosts(recorder, budget, state.vhosts(), state.exchanges(), vhostDeletions);
        administrators = new Administrators(
                audit.operator(), budget, users, vhosts, rules, options.access(), environment.random());
        importer = new Importer(
                recorder, budget, scheduler, state, forGroups, rules, policies, links, sessions::reviewAccess);
        Ages ages = new Ages(scheduler, destinations, environment.loop());
        Views views =
                new Views(state, clock, statistics, dispatchers, coordinator, commits, options.undeliverable(), ages);
        catalog = new Catalog(
                state, clock, store, dialects, statistics, forGroups, links, keyspace, deadLettering, views);
        connections = new Connections(sessions, state.vhosts(), dispatchers);
    }

    AdmissionControl newAdmissionControl() {
        return new AdmissionControl(store, clock, rates);
    }

    private SessionParts newSession(Rights rights) {
        Vhost vhost = rights.vhost();
        SessionTraffic traffic = statistics.openSession(vhost);
        AdmissionControl admission = newAdmissionControl();
        MemoryAccount memory = budget.openAccount();
        PendingReads reads = new PendingReads(scheduler, clock);
        TopicRights topicRights = new TopicRights(rights, state.groups(), options.groupTopics());
        Queues queues = new Queues(forQueues, rights);
        Topics topics = new Topics(forTopics, rights, traffic, reads);
        Partitions partitions = new Partitions(forPartitions, rights, topicRights, reads);
        Groups groups = new Groups(forGroups, rights, topicRights, reads, memory);
        Offsets offsets = new Offsets(forGroups, topicRights, groups, traffic, reads);
        GroupRetries retries = new GroupRetries(forGroups, blobs, delays, groups, partitions);
        PreparedMessages prepared = new PreparedMessages(forPrepared, vhost, topicRights, traffic, reads);
        return new SessionParts(
                rights,
                memory,
                traffic,
                admission,
                reads,
                newConsumers(rights, memory, traffic),
                new Exchanges(forExchanges, rights, topicRights, queues, traffic),
                queues,
                topics,
                partitions,
                groups,
                offsets,
                retries,
                new Pops(pops, topicRights, groups, offsets, retries, reads, memory),
                prepared,
                new Publisher(forPublishers, rights, traffic, admission),
                new TopicBatches(
                        forPublishers,
                        vhost,
                        traffic,
                        admission,
                        topics,
                        partitions,
                        prepared,
                        topicRights,
                        reads,
                        forPartitions.widening().newSender()),
                new Links(forLinks, rights, topicRights, queues, topics),
                new Backlogs(forBacklogs, rights, topicRights, reads, queues, topics, groups, offsets, retries),
                () -> keyspace.open(rights),
                forQueues.replyAddresses());
    }

    private Consumers newConsumers(Rights rights, MemoryAccount memory, SessionTraffic traffic) {
        return new Consumers(recorder, scheduler, clock, budget, memory, rights, traffic, options.leaseTimeoutMillis());
    }

    private Dispatcher newDispatcher(Mailbox mailbox) {
        if (mailbox instanceof Channel channel) {
            return new ChannelDispatcher(
                    forQueueDispatchers,
                    appender,
                    channel,
                    () -> forGroups.topics().deleteChannel(channel));
        }
        if (mailbox instanceof Queue queue) {
            return new QueueDispatcher(
                    forQueueDispatchers,
                    queue,
                    new PriorityPicker(queue),
                    () -> forQueues.deletion().delete(queue));
        }
        return new TopicDispatcher(forTopicDispatchers, (Topic) mailbox);
    }

    private final class DelayRouter implements Delays.Router {
        @Override
        public boolean waitsForSpace(Destination exchange) {
            return enqueuer.waitsForSpace(exchange);
        }

        @Override
        public void routeDelayed(Destination exchange, Message message, Entry logged) {
            enqueuer.routeDelayed(exchange, message, logged);
        }
    }

    private void deadLetterOverflow(Queue full, Message message) {
        deadLettering.send(full, message, DeathCause.LENGTH_LIMIT, clock.nowMillis());
    }

    private void changing(Mailbox mailbox, QueueSettings next) {
        deduplicator.changing(mailbox, next.deduplication());
    }

    private void declared(Destination destination) {
        links.declared(destination);
    }
}
