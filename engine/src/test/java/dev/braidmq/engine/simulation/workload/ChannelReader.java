package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.workload.ChannelEvents.Place;
import dev.braidmq.engine.value.Refusal;
import java.util.TreeMap;

/** One connection's subscription to a topic's channel. It is among its client's readers until it ends. */
final class ChannelReader implements Consumer {
    final Place place;
    final TreeMap<Long, TestMessage> held = new TreeMap<>();

    private final Client client;
    private final int number;
    private final long leaseMillis;
    private final Leases leases;
    private final Receiver receiver;

    ChannelReader(Client client, Place place, int window, long leaseMillis) {
        this.client = client;
        this.place = place;
        this.number = client.world.nextNumber();
        this.leaseMillis = leaseMillis;
        this.leases = client.session.consumers().open(this::timedOut);
        this.receiver = new Receiver(client, this::hold, () -> {});
        Channels.note(client, place.topic(), new ChannelEvents.Joined(place, number, window));
        client.session
                .topics()
                .subscribe(leases, Channels.name(place.topic()), Channels.name(place.channel()), leaseMillis, this)
                .setWindow(window);
        client.readers.add(this);
    }

    void finish(long tag) {
        client.note(new ChannelEvents.Finished(place, held.remove(tag)));
        leases.settle(tag, false, Verdict.ACKNOWLEDGE);
    }

    void giveBack(long tag, long delayMillis) {
        client.note(new ChannelEvents.GivenBack(place, held.remove(tag), delayMillis));
        leases.defer(tag, delayMillis);
    }

    void disconnect() {
        Channels.note(client, place.topic(), new ChannelEvents.Left(place, number));
        ended();
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        receiver.deliver(delivery, tag);
    }

    @Override
    public void ended() {
        client.readers.remove(this);
        leases.close();
    }

    @Override
    public void refused(Refusal refusal) {
        receiver.refused(refusal);
    }

    @Override
    public void failed(String reason) {
        receiver.failed(reason);
        disconnect();
    }

    private void hold(Delivery delivery, long tag) {
        TestMessage message = TestMessage.in(delivery.message().envelope());
        Channels.note(
                client,
                place.topic(),
                new ChannelEvents.Leased(place, number, message, delivery.returnCount(), leaseMillis));
        held.put(tag, message);
    }

    private void timedOut(long tag, long timeoutMillis) {
        client.note(new ChannelEvents.TimedOut(place, held.remove(tag)));
        leases.settle(tag, false, Verdict.REQUEUE);
    }
}
