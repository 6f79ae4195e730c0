package dev.braidmq.admin.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.Catalog;
import dev.braidmq.engine.LinkStatus;
import dev.braidmq.engine.view.Backlog;
import dev.braidmq.engine.view.ExchangeView;
import dev.braidmq.engine.view.Flow;
import dev.braidmq.engine.view.GroupView;
import dev.braidmq.engine.view.ListView;
import dev.braidmq.engine.view.QueueView;
import dev.braidmq.engine.view.Roster;
import dev.braidmq.engine.view.TopicView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a thing of any kind is doing. What a topic retains stands as its ready messages.
 *
 * @param warning what the engine knows to be wrong with it
 * @param abandonedMillis how long a channel or group that holds messages has been away, if that is long, and otherwise 0
 * @param title what people call it, if that is not its name
 */
record Reading(
        Subject subject,
        Backlog backlog,
        Flow flow,
        boolean paused,
        @Nullable String warning,
        @Nullable String title,
        long abandonedMillis) {

    private Reading(Subject subject, Backlog backlog, Flow flow, boolean paused, @Nullable String warning) {
        this(subject, backlog, flow, paused, warning, null, 0);
    }

    /** Stands for a list between its last item and its next first one, when it does not exist. */
    static Reading ofEmpty(Subject list) {
        return new Reading(list, new Backlog(0, 0, 0, 0, 0), Flow.NONE, false, null);
    }

    static Roster<Reading> all(Catalog catalog, List<String> vhosts) {
        return catalog.queues(vhosts)
                .map(Reading::of)
                .followedBy(catalog.topics(vhosts).map(Reading::of))
                .followedBy(catalog.groups(vhosts).map(Reading::of))
                .followedBy(catalog.lists(vhosts).map(Reading::of))
                .followedBy(catalog.exchanges(vhosts).map(Reading::of))
                .followedBy(catalog.links(vhosts).map(Reading::of))
                .filter(reading -> !reading.subject.isInlet());
    }

    /** Whether its messages wait for a consumer to finish them. */
    boolean isWork() {
        return subject.is("queue") || subject.is("channel") || subject.is("group");
    }

    /** Returns how much there is to see in it: what waits, and a minute of its traffic. */
    double weight() {
        double perSecond = flow.published().perSecond() + flow.delivered().perSecond();
        return (subject.is("topic") ? 0 : backlog.unfinished()) + 60 * perSecond;
    }

    ObjectNode toJson() {
        return subject.toJson()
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

    private static Reading of(QueueView queue) {
        return new Reading(
                Subject.of(queue.vhost(), "queue", queue.name()), queue.backlog(), queue.flow(), queue.paused(), null);
    }

    private static Reading of(TopicView topic) {
        return new Reading(
                Subject.of(topic.vhost(), "topic", topic.name()),
                new Backlog(topic.messages(), 0, topic.delayed(), topic.oldestAgeMillis(), topic.readers()),
                topic.flow(),
                topic.paused(),
                null);
    }

    private static Reading of(GroupView group) {
        return new Reading(
                new Subject(group.vhost(), group.kind().label(), group.topic(), group.name()),
                group.backlog(),
                group.flow(),
                group.paused(),
                group.warning(),
                null,
                group.isAbandoned() ? group.awayMillis() : 0);
    }

    private static Reading of(ListView list) {
        return new Reading(
                new Subject(list.vhost(), "list", String.valueOf(list.database()), list.name()),
                new Backlog(list.length(), 0, 0, 0, list.waiting()),
                Flow.NONE,
                false,
                null);
    }

    private static Reading of(LinkStatus link) {
        return new Reading(
                Subject.of(link.vhost(), "link", String.valueOf(link.id())),
                new Backlog(link.waiting(), 0, 0, 0, 0),
                link.flow(),
                false,
                link.problem(),
                link.spec().source() + " → " + link.spec().destination(),
                0);
    }

    private static Reading of(ExchangeView exchange) {
        return new Reading(
                Subject.of(exchange.vhost(), "exchange", exchange.name()),
                new Backlog(0, 0, exchange.delayed(), 0, 0),
                exchange.flow(),
                false,
                null);
    }
}
