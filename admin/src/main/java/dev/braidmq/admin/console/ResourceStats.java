package dev.braidmq.admin.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.catalog.ExchangeView;
import dev.braidmq.engine.catalog.GroupView;
import dev.braidmq.engine.catalog.QueueView;
import dev.braidmq.engine.catalog.TopicView;
import dev.braidmq.engine.keyspace.ListView;
import dev.braidmq.engine.link.LinkStatus;
import dev.braidmq.engine.stats.Flow;
import dev.braidmq.engine.value.Roster;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a thing of any kind is doing. What a topic retains stands as its ready messages.
 *
 * @param warning what the engine knows to be wrong with it
 * @param abandonedMillis how long a channel or group that holds messages has been away, if that is long, and otherwise 0
 * @param title what people call it, if that is not its name
 */
record ResourceStats(
        Resource resource,
        Backlog backlog,
        Flow flow,
        boolean paused,
        @Nullable String warning,
        @Nullable String title,
        long abandonedMillis) {

    private ResourceStats(Resource resource, Backlog backlog, Flow flow, boolean paused, @Nullable String warning) {
        this(resource, backlog, flow, paused, warning, null, 0);
    }

    /** Stands for a list between its last item and its next first one, when it does not exist. */
    static ResourceStats ofEmpty(Resource list) {
        return new ResourceStats(list, new Backlog(0, 0, 0, 0, 0), Flow.NONE, false, null);
    }

    static Roster<ResourceStats> all(Catalog catalog, List<String> vhosts) {
        return catalog.queues(vhosts)
                .map(ResourceStats::of)
                .followedBy(catalog.topics(vhosts).map(ResourceStats::of))
                .followedBy(catalog.groups(vhosts).map(ResourceStats::of))
                .followedBy(catalog.lists(vhosts).map(ResourceStats::of))
                .followedBy(catalog.exchanges(vhosts).map(ResourceStats::of))
                .followedBy(catalog.links(vhosts).map(ResourceStats::of))
                .filter(stats -> !stats.resource.isInlet());
    }

    /** Whether its messages wait for a consumer to finish them. */
    boolean isWork() {
        return resource.is("queue") || resource.is("channel") || resource.is("group");
    }

    /** Returns how much there is to see in it: what waits, and a minute of its traffic. */
    double weight() {
        double perSecond = flow.published().perSecond() + flow.delivered().perSecond();
        return (resource.is("topic") ? 0 : backlog.unfinished()) + 60 * perSecond;
    }

    ObjectNode toJson() {
        return resource.toJson()
                .put("title", title)
                .put("backlog", backlog.unfinished())
                .put("unacknowledged", backlog.unacknowledged())
                .put("oldest_age_ms", backlog.oldestAgeMillis())
                .put("consumers", backlog.consumers())
                .put("in_rate", flow.published().perSecond())
                .put("out_rate", flow.delivered().perSecond())
                .put("paused", paused)
                .put("abandoned_ms", abandonedMillis)
                .put("warning", warning);
    }

    private static ResourceStats of(QueueView queue) {
        return new ResourceStats(
                Resource.of(queue.vhost(), "queue", queue.name()), queue.backlog(), queue.flow(), queue.paused(), null);
    }

    private static ResourceStats of(TopicView topic) {
        return new ResourceStats(
                Resource.of(topic.vhost(), "topic", topic.name()),
                new Backlog(topic.messages(), 0, topic.delayed(), topic.oldestAgeMillis(), topic.readers()),
                topic.flow(),
                topic.paused(),
                null);
    }

    private static ResourceStats of(GroupView group) {
        return new ResourceStats(
                new Resource(group.vhost(), group.kind().label(), group.topic(), group.name()),
                group.backlog(),
                group.flow(),
                group.paused(),
                group.warning(),
                null,
                group.isAbandoned() ? group.awayMillis() : 0);
    }

    private static ResourceStats of(ListView list) {
        return new ResourceStats(
                new Resource(list.vhost(), "list", String.valueOf(list.database()), list.name()),
                new Backlog(list.length(), 0, 0, 0, list.waiting()),
                Flow.NONE,
                false,
                null);
    }

    private static ResourceStats of(LinkStatus link) {
        return new ResourceStats(
                Resource.of(link.vhost(), "link", String.valueOf(link.id())),
                new Backlog(link.waiting(), 0, 0, 0, 0),
                link.flow(),
                false,
                link.problem(),
                link.spec().source() + " → " + link.spec().destination(),
                0);
    }

    private static ResourceStats of(ExchangeView exchange) {
        return new ResourceStats(
                Resource.of(exchange.vhost(), "exchange", exchange.name()),
                new Backlog(0, 0, exchange.delayed(), 0, 0),
                exchange.flow(),
                false,
                null);
    }
}
