package dev.braidmq.engine.publish;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.Router;
import dev.braidmq.engine.routing.Routes;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Sends what the broker says of itself: traces of messages, and lines of its log. Nobody waits for those, so they are left
 * out while the disk is full or far behind. Which vhosts are traced is volatile.
 */
public final class Firehose {
    /** Whose message is traced. */
    public record Client(Rights rights, Publisher publisher, String connection, int channel) {}

    /** Writes traces, and sends them. One protocol gives it, in whose properties they are. */
    public interface Tracer {
        /** Comes before the publish itself, which may deliver the message. It refuses what that would. */
        void publishing(Client client, Message message);

        void delivered(Client client, String queue, Delivery delivery);
    }

    private final Recorder recorder;
    private final VhostTable vhosts;
    private final Router router;
    private final Enqueuer enqueuer;
    private final AdmissionControl admission;

    /** Each goes with its vhost. */
    private final Set<Vhost> traced = Collections.newSetFromMap(new WeakHashMap<>());

    /** Spares every message a look at that set. */
    private boolean tracesAny;

    private @Nullable Tracer tracer;

    public Firehose(
            Recorder recorder, VhostTable vhosts, Router router, Enqueuer enqueuer, AdmissionControl admission) {
        this.recorder = recorder;
        this.vhosts = vhosts;
        this.router = router;
        this.enqueuer = enqueuer;
        this.admission = admission;
    }

    public boolean traces(Vhost vhost) {
        return tracesAny && traced.contains(vhost);
    }

    public void setTracer(Tracer given) {
        tracer = given;
    }

    /** Returns what a vhost's publishes and deliveries are to be told to, while it is traced. */
    public @Nullable Tracer tracerOf(Vhost vhost) {
        return traces(vhost) ? tracer : null;
    }

    public boolean traces(String vhost) {
        return traces(vhosts.require(vhost));
    }

    /** Turns a vhost's tracing on or off. The caller has checked that whoever asks may do so. */
    public void setTracing(String name, boolean on, Actor by) {
        Vhost vhost = vhosts.require(name);
        if (on ? traced.add(vhost) : traced.remove(vhost)) {
            by.in(name).did(Action.VHOST_TRACE.event().with("on", on));
        }
        tracesAny = !traced.isEmpty();
    }

    /** Routes a message from the exchange that it names. It closes no batch, so a delivery may call it. */
    public void send(Vhost vhost, Message message) {
        if (recorder.isStopping()
                || admission.admit(Admission.Work.PUBLISH).refuses()
                || admission.admit(Admission.Work.OTHER).waits()) {
            return;
        }
        Routes routes = router.route(vhost, message.envelope().exchange(), message.envelope(), true);
        enqueuer.send(message, null, routes);
    }

    /** Does so in the default vhost, if there is one, as a command of its own. */
    public void sendInDefaultVhost(Message message) {
        Vhost vhost = vhosts.find(Vhost.DEFAULT);
        if (vhost != null && !recorder.isStopping()) {
            recorder.beginCommand();
            send(vhost, message);
        }
    }
}
