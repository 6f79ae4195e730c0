package dev.braidmq.engine.definitions;

import dev.braidmq.engine.definitions.Definitions.DefinedGroup;
import dev.braidmq.engine.definitions.Definitions.DefinedLink;
import dev.braidmq.engine.definitions.Definitions.DefinedQueue;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.definitions.Definitions.Retention;
import dev.braidmq.engine.definitions.Definitions.TopicDetails;
import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.GroupTopics;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.link.Cycles;
import dev.braidmq.engine.link.Link;
import dev.braidmq.engine.link.LinkRules;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.link.Topology;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.Binding;
import dev.braidmq.engine.routing.BindingView;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The topology of some vhosts at one moment, as an import would make it again. What goes with a client is left out.
 * Nothing is described once it has been deleted, so whatever refers to others must be read after them.
 */
public final class Export {

    /** What RabbitMQ can declare as queues, and the topics that it cannot. */
    private final List<Mailbox> queues = new ArrayList<>();

    private final List<Mailbox> otherTopics = new ArrayList<>();
    private final List<Binding> bindings = new ArrayList<>();
    private final List<Binding> otherBindings = new ArrayList<>();
    private final List<Group> groups = new ArrayList<>();
    private final List<Wired> links = new ArrayList<>();
    private final List<In<EventClasses>> notifications = new ArrayList<>();

    /** What is made while the export is being read has this id or a higher one, and is no part of it. */
    private final long firstLaterId;

    private final GroupTopics ownTopics;

    private record Wired(Link link, Cycles cycles) {}

    public Export(List<Vhost> vhosts, BrokerState state, GroupTopics ownTopics) {
        this.firstLaterId = state.destinations().nextId();
        this.ownTopics = ownTopics;
        for (Vhost vhost : vhosts) {
            Stream.<Mailbox>concat(Queue.allIn(vhost).stream(), Topic.allIn(vhost).stream())
                    .filter(this::isKept)
                    .forEach(mailbox -> (isForRabbitMq(mailbox) ? queues : otherTopics).add(mailbox));
            Exchange.allIn(vhost).stream()
                    .sorted(Comparator.comparing(exchange -> exchange.name()))
                    .flatMap(exchange -> exchange.bindings().stream())
                    .filter(binding -> isKept(binding.destination()))
                    .forEach(binding -> (isForRabbitMq(binding.destination()) ? bindings : otherBindings).add(binding));
            groups.addAll(state.groups().in(vhost));
            EventClasses classes = state.notifications().classesOf(vhost.name());
            if (!classes.equals(EventClasses.NONE)) {
                notifications.add(new In<>(vhost.name(), "", classes));
            }
            Cycles cycles = Cycles.in(vhost, state.links());
            state.links().in(vhost).forEach(link -> links.add(new Wired(link, cycles)));
        }
    }

    /** Returns the queues, with the topics that AMQP reaches by name. */
    public Roster<In<DefinedQueue>> queues() {
        return mailboxes(queues);
    }

    public Roster<In<DefinedQueue>> otherTopics() {
        return mailboxes(otherTopics);
    }

    /** Returns the bindings to exchanges and to what {@link #queues} has. */
    public Roster<BindingView> bindings() {
        return BindingView.roster(bindings);
    }

    public Roster<BindingView> otherBindings() {
        return BindingView.roster(otherBindings);
    }

    public Roster<In<DefinedGroup>> groups() {
        return roster(groups, group -> group.vhost(), group -> {
            List<String> topics = group.allOffsets().stream()
                    .map(ConsumerOffsets::topic)
                    .filter(this::isKept)
                    .map(topic -> topic.name())
                    .toList();
            return new In<>(
                    group.vhost().name(),
                    group.name(),
                    new DefinedGroup(group.settings(), group.sources(), topics, group.attributes(), group.modes()));
        });
    }

    public Roster<In<DefinedLink>> links() {
        return roster(
                links,
                wired -> wired.link.vhost(),
                wired -> new In<>(wired.link.vhost().name(), "", new DefinedLink(wired.link.spec(), isStalled(wired))));
    }

    /** Returns the keyspace notifications of the vhosts whose clients have turned any on. */
    public List<In<EventClasses>> notifications() {
        return notifications;
    }

    private boolean isKept(Destination destination) {
        if (destination.id() >= firstLaterId) {
            return false;
        } else if (destination instanceof Queue queue) {
            return !queue.spec().exclusive() && !queue.name().startsWith(Names.RESERVED_PREFIX);
        }
        return destination instanceof Exchange || destination.survivesRestart();
    }

    private boolean isForRabbitMq(Destination destination) {
        return !(destination instanceof Topic topic)
                || (topic.role() != StreamRole.HIDDEN
                        && !topic.name().startsWith(Names.RESERVED_PREFIX)
                        && (!topic.isMadeOnFirstUse() || ownTopics.ownerOf(topic.name()) == null));
    }

    /** Whether adding it afresh would be refused, or would make an end that the export does not have. */
    private boolean isStalled(Wired wired) {
        Vhost vhost = wired.link.vhost();
        LinkSpec spec = wired.link.spec();
        try {
            LinkRules.validateEnds(new Topology(vhost), spec);
            wired.cycles.requireNoneByLink(spec.source(), spec.destination());
        } catch (Refusal waits) {
            return true;
        }
        return Stream.of(spec.source(), spec.destination())
                .filter(end -> end.kind() != Address.Kind.LIST)
                .map(vhost::find)
                .anyMatch(end -> end == null || !isKept(end));
    }

    private static Roster<In<DefinedQueue>> mailboxes(List<Mailbox> all) {
        return Roster.of(
                all,
                mailbox -> mailbox.vhost().name(),
                mailbox -> mailbox.name(),
                mailbox ->
                        mailbox.isDeleted() ? null : new In<>(mailbox.vhost().name(), mailbox.name(), define(mailbox)));
    }

    private static DefinedQueue define(Mailbox mailbox) {
        if (!(mailbox instanceof Topic topic)) {
            return new DefinedQueue(mailbox.spec().withType(mailbox.type()), null);
        }
        List<String> channels = new ArrayList<>();
        Map<String, Map<String, Value>> arguments = new TreeMap<>();
        for (Channel channel : topic.channels().all()) {
            if (!channel.isLinks() && !channel.spec().autoDelete()) {
                channels.add(channel.name());
                if (!channel.spec().arguments().isEmpty()) {
                    arguments.put(channel.name(), channel.spec().arguments());
                }
            }
        }
        TopicDetails details = new TopicDetails(
                Retention.of(topic), topic.role(), topic.shape(), channels, arguments, topic.attributes());
        return new DefinedQueue(topic.spec(), details.equals(TopicDetails.ofStream(topic.spec())) ? null : details);
    }

    private static <S, T> Roster<T> roster(List<S> all, Function<S, Vhost> vhost, Function<S, T> view) {
        return Roster.of(all, one -> vhost.apply(one).name(), one -> "", view::apply);
    }
}
