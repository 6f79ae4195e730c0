package dev.braidmq.engine.link;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.AuditEvent;
import dev.braidmq.engine.group.TopicRights;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueFactory;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.runtime.EngineClock;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;

/**
 * A session's commands on links. Adding or removing one needs the rights to read its source and write its destination.
 */
public final class Links {
    /** What the commands of all sessions work with. */
    public record Services(
            Recorder recorder,
            MemoryBudget budget,
            EngineClock clock,
            LinkTable table,
            LinkRunners runners,
            QueueFactory queues) {}

    private final Services services;
    private final Rights rights;
    private final TopicRights topicRights;
    private final Queues queues;
    private final Topics topics;

    private final Vhost vhost;

    public Links(Services services, Rights rights, TopicRights topicRights, Queues queues, Topics topics) {
        this.services = services;
        this.rights = rights;
        this.topicRights = topicRights;
        this.queues = queues;
        this.topics = topics;
        this.vhost = rights.vhost();
    }

    /** Returns the links whose source the user may read or whose destination they may write, oldest first. */
    public List<LinkStatus> list() {
        services.clock.refresh();
        return services.table.in(vhost).stream()
                .filter(link -> rights.may(Right.READ, link.spec().source().name())
                        || rights.may(Right.WRITE, link.spec().destination().name()))
                .map(services.runners::status)
                .toList();
    }
    /**
     * Adds a link unless there is one just like it. A queue or topic that it names is made if need be. From an exchange
     * or a topic it carries what comes from now on, and from a queue or a list also what is there. If it gives
     * a format to a link that waits for one, it goes on as that link.
     */
    public LinkStatus add(LinkSpec spec) {
        services.recorder.beginCommand();
        requireRights(spec);
        requireKeys(spec);
        for (Link link : services.table.at(vhost, spec.source())) {
            if (link.spec().equals(spec)) {
                return services.runners.status(link);
            }
        }
        List<Address> ends = List.of(spec.source(), spec.destination());
        LinkRules.validate(
                spec, services.table.countIn(vhost) + (services.table.mendedBy(vhost, spec) == null ? 1 : 0));
        requireRightsForJobs(spec);
        LinkRules.validateEnds(new Topology(vhost), spec);
        ends.forEach(this::requireMayUse);
        vhost.requireWithinQueueLimit(ends.stream().filter(this::isMissing).toList());
        Cycles.in(vhost, services.table).requireNoneByLink(spec.source(), spec.destination());
        services.budget.requireRoom(
                spec.price() + ends.stream().mapToLong(this::priceOf).sum() + priceOfChannel(spec.source()),
                "another link");
        ends.forEach(this::makeIfMissing);
        LinkTable.Added added = services.table.additionOf(vhost, spec);
        services.recorder.record(added);
        audit(Action.LINK, added.link());
        services.runners.review(added.link());
        return services.runners.status(added.link());
    }
    /**
     * Removes a link, and returns how many copies from an exchange or a topic it had not carried, which are dropped.
     */
    public long remove(long id) {
        Link link = services.table.find(vhost, id);
        if (link == null) {
            throw Refusal.notFound("no link " + id + " in vhost '" + vhost.name() + "'");
        }
        requireRights(link.spec());
        services.recorder.record(new LinkTable.Removed(services.table, vhost, id));
        audit(Action.UNLINK, link);
        return services.runners.remove(link);
    }

    private void audit(Action action, Link link) {
        LinkSpec spec = link.spec();
        AuditEvent event = action.on(spec.destination())
                .with("source", spec.source().toString())
                .with("key", spec.key())
                .with("id", link.id());
        rights.actor()
                .did(
                        spec.format() == null
                                ? event
                                : event.with("as", spec.format().toString()));
    }

    private void requireRights(LinkSpec spec) {
        topicRights.requireOn(Right.READ, spec.source());
        topicRights.requireOn(Right.WRITE, spec.destination());
    }

    private void requireRightsForJobs(LinkSpec spec) {
        ListFormat format = spec.format();
        if (format == null) {
            return;
        }
        for (String key : format.otherKeys(spec.destination().name())) {
            if (!rights.may(Right.WRITE, key)) {
                throw rights.refused(
                        Right.WRITE, "key '" + key + "' in vhost '" + vhost.name() + "', which the link's jobs write,");
            }
        }
    }

    /** A link outlives the session, so it may only be one whose every message the user's topic permissions allow. */
    private void requireKeys(LinkSpec spec) {
        boolean fromExchange = spec.source().kind() == Address.Kind.EXCHANGE;
        if (isTopicExchange(spec.source())) {
            rights.routingKeys().require(Right.READ, spec.source().name(), spec.key());
        }
        String exchange = spec.destination().name();
        if (!isTopicExchange(spec.destination()) || !rights.routingKeys().areRestricted(Right.WRITE, exchange)) {
            return;
        } else if (fromExchange || spec.key().isEmpty()) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    rights.refused(Right.WRITE, "all topics in " + vhost.describeExchange(exchange))
                                    .text()
                            + "; link from a queue, topic or list, with a routing key that the user may write");
        }
        rights.routingKeys().require(Right.WRITE, exchange, spec.key());
    }

    private boolean isTopicExchange(Address end) {
        return end.kind() == Address.Kind.EXCHANGE && Exchange.isTopic(vhost, end.name());
    }

    private void requireMayUse(Address end) {
        if (end.kind() == Address.Kind.QUEUE && vhost.hasQueue(end.name())) {
            queues.requireQueue(end.name());
        }
        if (isMissing(end)) {
            topicRights.requireOn(Right.CONFIGURE, end);
        }
    }

    private boolean isMissing(Address end) {
        return (end.kind() == Address.Kind.QUEUE && !vhost.hasQueue(end.name()))
                || (end.kind() == Address.Kind.TOPIC && !vhost.hasTopic(end.name()));
    }

    private long priceOf(Address end) {
        if (!isMissing(end)) {
            return 0;
        }
        return end.kind() == Address.Kind.QUEUE
                ? Queue.priceOf(end.name(), QueueSpec.PLAIN)
                : Topic.priceOf(end.name(), QueueSpec.PLAIN, 1, false);
    }

    private long priceOfChannel(Address source) {
        return vhost.find(source) instanceof Topic topic ? Channel.priceOf("", topic.partitionCount()) : 0;
    }

    private void makeIfMissing(Address end) {
        if (isMissing(end) && end.kind() == Address.Kind.QUEUE) {
            services.queues.open(vhost, end.name());
            rights.actor().did(QueueSpec.PLAIN.toEvent(end));
        } else if (isMissing(end)) {
            topics.create(new Topics.Name(end.name(), false));
        }
    }
}
