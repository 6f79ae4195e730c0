package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.rig.BodyCheck;
import dev.braidmq.engine.rig.KeyedMessage;
import dev.braidmq.engine.simulation.model.Violation;
import dev.braidmq.engine.simulation.workload.KeyedEvents.Outlet;
import dev.braidmq.engine.value.Refusal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One connection to a queue or channel with keys, which subscribes or gets once. */
final class KeyedReader implements Consumer {
    final Outlet outlet;

    /** The ids of the messages that it holds, by their tags. */
    final TreeMap<Long, Integer> held = new TreeMap<>();

    private final KeyedUse use;
    private final Leases leases;
    private int window;
    private boolean autoAck;

    KeyedReader(KeyedUse use, Outlet outlet) {
        this.use = use;
        this.outlet = outlet;
        this.leases = use.session.consumers().open((tag, timeoutMillis) -> {
            use.client.world.coverage.hit("timeout with keys");
            answer(tag, Verdict.REQUEUE);
        });
        use.readers.add(this);
    }

    void subscribe(int newWindow, long leaseMillis) {
        window = newWindow;
        if (outlet.plan().isTopic()) {
            use.session
                    .topics()
                    .subscribe(
                            leases,
                            Channels.name(outlet.plan().name()),
                            Channels.name(outlet.name()),
                            leaseMillis,
                            this)
                    .setWindow(window);
        } else {
            use.session
                    .queues()
                    .subscribe(leases, outlet.name(), new ConsumeOptions(window, false, false, Map.of()), this);
        }
    }

    void get(boolean withoutAck) {
        autoAck = withoutAck;
        use.session.queues().get(leases, outlet.name(), autoAck, this);
    }

    boolean hasCredit() {
        return held.size() < window;
    }

    void answer(long tag, Verdict verdict) {
        int id = held.remove(tag);
        use.note(
                outlet.plan(),
                verdict.requeues()
                        ? new KeyedEvents.CameBack(outlet, List.of(id), verdict == Verdict.FAIL, 0)
                        : new KeyedEvents.Done(outlet, id, verdict == Verdict.REJECT));
        leases.settle(tag, false, verdict);
        leaveIfDone();
    }

    void defer(long tag, long delayMillis) {
        use.note(outlet.plan(), new KeyedEvents.CameBack(outlet, List.of(held.remove(tag)), true, delayMillis));
        leases.defer(tag, delayMillis);
        leaveIfDone();
    }

    /** Dies, with all that it holds. */
    void disconnect() {
        use.note(outlet.plan(), new KeyedEvents.CameBack(outlet, List.copyOf(held.values()), true, 0));
        held.clear();
        use.readers.remove(this);
        leases.close();
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        KeyedMessage message = KeyedMessage.in(delivery.message().envelope());
        Client client = use.client;
        boolean strained = client.node.uptimeMillis() >= client.world.strainedFromMillis;
        use.note(outlet.plan(), new KeyedEvents.HandedOut(outlet, message.id(), autoAck, strained));
        BodyCheck body = new BodyCheck(client.engine, message, message.body(), delivery.message(), client::unreadable);
        if (!body.isDone()) {
            client.bodies.add(body);
        }
        if (autoAck) {
            use.readers.remove(this);
        } else {
            held.put(tag, message.id());
        }
    }

    /** One whose queue is deleted has left the readers before. */
    @Override
    public void ended() {
        if (use.readers.remove(this)) {
            Violation.require(window == 0, "a consumer of %s is cancelled", outlet);
            use.note(outlet.plan(), new KeyedEvents.GotNothing(outlet));
        }
    }

    @Override
    public void refused(Refusal refusal) {
        throw new Violation("refused: " + refusal.text());
    }

    @Override
    public void failed(String reason) {
        use.client.unreadable(reason);
        disconnect();
    }

    private void leaveIfDone() {
        if (window == 0) {
            use.readers.remove(this);
        }
    }
}
