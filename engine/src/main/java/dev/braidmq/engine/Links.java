package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.message.Text;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A session's commands on links. Adding or removing one needs the rights to read its source and write its destination. */
public final class Links {
    private static final int MAX_LINKS = 10_000;
    private static final int MAX_NAME_BYTES = 255;
    private static final QueueSpec DURABLE = new QueueSpec(true, false, false, Map.of());

    private final Session session;
    private final Core core;
    private final Vhost vhost;

    Links(Session session) {
        this.session = session;
        this.core = session.core;
        this.vhost = session.vhost;
    }

    /** Returns the links whose source the user may read or whose destination they may write, oldest first. */
    public List<LinkStatus> list() {
        core.readClock();
        return vhost.links.values().stream()
                .filter(link -> session.may(Right.READ, link.spec.source().name())
                        || session.may(Right.WRITE, link.spec.destination().name()))
                .map(link -> link.feed(core).status())
                .toList();
    }

    /**
     * Adds a link unless there is one just like it. A queue or topic that it names is made if need be. From an exchange or
     * a topic it carries what comes from now on, and from a queue or a list also what is there.
     */
    public LinkStatus add(LinkSpec spec) {
        core.beginCommand();
        requireRights(spec);
        for (Link link : vhost.links.values()) {
            if (link.spec.equals(spec)) {
                return link.feed(core).status();
            }
        }
        List<Address> ends = List.of(spec.source(), spec.destination());
        validate(spec, vhost.links.size() + 1);
        validateEnds(new PlannedVhost(vhost), spec);
        ends.forEach(this::requireMayUse);
        Cycles.requireNoneByLink(vhost, spec.source(), spec.destination());
        ends.forEach(this::makeIfMissing);
        long id = core.state.nextId();
        core.record(new LinkChanges.LinkAdded(id, vhost, spec));
        LinkFeed feed = Objects.requireNonNull(vhost.links.get(id)).feed(core);
        feed.openInlet();
        core.agenda.wake(feed);
        return feed.status();
    }

    /** Removes a link, and returns how many copies from an exchange or a topic it had not carried, which are dropped. */
    public long remove(long id) {
        Link link = vhost.links.get(id);
        if (link == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no link " + id + " in vhost '" + vhost.name + "'");
        }
        requireRights(link.spec);
        core.record(new LinkChanges.LinkRemoved(vhost, id));
        link.feed(core).close();
        Queue own = link.spec.source().kind() == Address.Kind.QUEUE ? null : link.inlet();
        long dropped = own == null ? 0 : own.messageCount();
        if (own != null) {
            core.delete(own);
        }
        return dropped;
    }

    /** Declares a durable queue in the broker's own name. */
    static Queue declare(Core core, Vhost vhost, String name) {
        long id = core.state.nextId();
        core.record(new TopologyChanges.MailboxDeclared(id, vhost, name, DURABLE));
        return core.state.require(id, Queue.class);
    }

    private void requireRights(LinkSpec spec) {
        session.require(Right.READ, spec.source());
        session.require(Right.WRITE, spec.destination());
    }

    /** Refuses a link that no topology could make right, or that is one too many. */
    static void validate(LinkSpec spec, int countWithIt) {
        validate(spec.source());
        validate(spec.destination());
        if (Text.encode(spec.key()).length > MAX_NAME_BYTES) {
            throw Refusal.precondition("a link's key may have at most " + MAX_NAME_BYTES + " bytes");
        }
        if (countWithIt > MAX_LINKS) {
            throw Refusal.precondition("a vhost may have at most " + MAX_LINKS + " links");
        }
    }

    /** Refuses a link unless each of its ends is fit for it or can be made. */
    static void validateEnds(PlannedVhost vhost, LinkSpec spec) {
        for (Address end : List.of(spec.source(), spec.destination())) {
            if (end.kind() == Address.Kind.EXCHANGE && !vhost.has(end)) {
                throw new Refusal(Refusal.Kind.NOT_FOUND, "no " + vhost.current.describeExchange(end.name()));
            }
            if (end.kind() == Address.Kind.QUEUE && vhost.isStream(end.name())) {
                throw Refusal.precondition(
                        vhost.current.describeQueue(end.name()) + " is a stream; write topic:" + end.name());
            }
            if (end.kind() == Address.Kind.QUEUE
                    && !vhost.has(end)
                    && end.name().startsWith(Exchanges.RESERVED_PREFIX)) {
                throw Exchanges.reserved("queue", end.name());
            }
        }
        ExchangeSpec source = exchangeAt(vhost, spec.source());
        String problem = source == null ? null : source.problemWith(spec.key(), Map.of());
        if (problem != null) {
            throw Refusal.precondition(problem);
        }
        ExchangeSpec destination = exchangeAt(vhost, spec.destination());
        if (destination != null && destination.internal()) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    "cannot link to internal "
                            + vhost.current.describeExchange(spec.destination().name()));
        }
    }

    private static @Nullable ExchangeSpec exchangeAt(PlannedVhost vhost, Address end) {
        return end.kind() == Address.Kind.EXCHANGE ? vhost.exchange(end.name()) : null;
    }

    private static void validate(Address end) {
        int maxBytes = end.kind() == Address.Kind.LIST ? Keys.MAX_KEY_BYTES : MAX_NAME_BYTES;
        if (end.name().isEmpty() || Text.encode(end.name()).length > maxBytes) {
            throw Refusal.precondition(
                    "the name of a link's " + end.kind().label() + " must have 1 to " + maxBytes + " bytes");
        }
        if (end.kind() == Address.Kind.CHANNEL || end.kind() == Address.Kind.GROUP) {
            throw Refusal.precondition("a link cannot end at " + end + "; name its topic");
        }
        if (end.kind() == Address.Kind.UNDELIVERABLE) {
            throw Refusal.precondition("a link cannot end at the undeliverable store; redrive its messages instead");
        }
        if (end.kind() == Address.Kind.QUEUE && end.name().startsWith(Link.QUEUE_PREFIX)) {
            throw Exchanges.reserved("queue", end.name());
        }
    }

    private void requireMayUse(Address end) {
        if (end.kind() == Address.Kind.QUEUE && vhost.queues.containsKey(end.name())) {
            session.queues().requireQueue(end.name());
        }
        if (isMissing(end)) {
            session.require(Right.CONFIGURE, end);
        }
    }

    private boolean isMissing(Address end) {
        return (end.kind() == Address.Kind.QUEUE && !vhost.queues.containsKey(end.name()))
                || (end.kind() == Address.Kind.TOPIC && !vhost.topics.containsKey(end.name()));
    }

    private void makeIfMissing(Address end) {
        if (isMissing(end) && end.kind() == Address.Kind.QUEUE) {
            core.review(declare(core, vhost, end.name()));
        } else if (isMissing(end)) {
            session.topics().create(new Topics.Name(end.name(), false));
        }
    }
}
