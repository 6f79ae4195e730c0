package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.rig.BodyCheck;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.simulation.keys.KeyStep;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.History;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Moment;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A connection to one life of a broker, as a protocol would hold it. Every event passes through it. */
public final class Client {
    final Node node;
    final Engine engine;
    final Session session;
    final Keys keys;
    final World world;
    final List<Channel> channels = new ArrayList<>();
    final List<Publishing.Unfinished> uploads = new ArrayList<>();
    final List<ChannelReader> readers = new ArrayList<>();
    final List<Channels.Batch> batches = new ArrayList<>();
    final List<BodyCheck> bodies = new ArrayList<>();

    /** Whether the broker is routing for a client just now, rather than of its own accord. */
    boolean routing;

    /** A command on keys that has had to wait for the disk, or null. */
    KeyStep waitingStep;

    /** Made when first needed. */
    LinkUse links;

    /** Likewise. */
    OrderUse order;

    /** Likewise. */
    DeadLetterUse deadLetters;

    /** Likewise. */
    KeyedUse keyed;

    /** Likewise. */
    PopUse pops;

    private Supplier<Event> waitingEvent;

    private final Consumer<History.Timed> record;
    private final Consumer<String> onUnreadable;

    /** The broker has started, having lost all that was volatile. */
    record Started() implements Event {
        @Override
        public void applyTo(Model model) {
            model.restart();
        }
    }

    /** Starts a node's engine and connects to it. */
    public Client(Node node, World world, Consumer<History.Timed> record, Consumer<String> onUnreadable) {
        this.node = node;
        this.engine = node.engine;
        this.world = world;
        this.record = record;
        this.onUnreadable = onUnreadable;
        node.onRouted(envelope -> {
            if (routing) {
                routing = false;
            } else {
                note(envelope.exchange().equals(Plan.DEAD_EXCHANGE) ? Deaths.of(envelope) : Delays.fired(envelope));
            }
        });
        engine.start();
        this.session = node.openSession();
        this.keys = session.keys();
        Channels.noteRecovered(this);
        note(new Started());
    }

    /** Notes a command whose outcome shows only once it has begun, ahead of the events that it causes. */
    void noteBeforeTheNext(Supplier<Event> event) {
        waitingEvent = event;
    }

    void noteWhatWaits() {
        Supplier<Event> event = waitingEvent;
        waitingEvent = null;
        if (event != null) {
            note(event.get());
        }
    }

    void note(Event event) {
        noteWhatWaits();
        record.accept(new History.Timed(
                event, new Moment(node.nowMillis(), node.nowMillis() + world.setBackMillis, node.uptimeMillis())));
    }

    void unreadable(String reason) {
        onUnreadable.accept(reason);
    }

    public boolean mayPublish() {
        return engine.admit(Admission.Work.PUBLISH) == Admission.GO;
    }

    /** Connects to another vhost, making it if need be. */
    Session openVhost(String vhost) {
        engine.vhosts().add(vhost, Actor.BROKER);
        engine.users().grant(vhost, User.GUEST, Permission.ALL, Actor.BROKER);
        Principal guest = engine.logins()
                .logIn(User.GUEST, User.GUEST, true, Origin.LOCAL)
                .join()
                .orElseThrow();
        return engine.openSession(guest, vhost, reason -> {});
    }

    Channel openChannel() {
        Channel channel = new Channel(this);
        channels.add(channel);
        return channel;
    }

    Channel anyChannel() {
        return channels.size() < 3 ? openChannel() : world.pick(channels);
    }

    /** Goes on with the bodies that come in parts. */
    void readBodies() {
        List.copyOf(bodies).forEach(BodyCheck::readOn);
        bodies.removeIf(BodyCheck::isDone);
    }
}
