package dev.braidmq.engine.rig;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.value.Refusal;
import java.util.ArrayList;
import java.util.List;

/** A consumer that keeps what it is given, and fails the test if a body is wrong. */
public final class Inbox implements Consumer {
    /** The ids of the messages, in the order that they came. */
    public final List<Integer> ids = new ArrayList<>();

    public final List<Long> tags = new ArrayList<>();

    /** When each first arrived. */
    public final List<Long> times = new ArrayList<>();

    /** How often each had come back. */
    public final List<Integer> returnCounts = new ArrayList<>();

    /** Why a message or a part of one could not be read. */
    public final List<String> failures = new ArrayList<>();

    private final Engine engine;

    public Inbox(Engine engine) {
        this.engine = engine;
    }

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public void deliver(Delivery delivery, long tag) {
        ids.add(TestMessage.in(delivery.message().envelope()).id());
        tags.add(tag);
        returnCounts.add(delivery.returnCount());
        times.add(delivery.timeMillis());
        new BodyCheck(engine, delivery.message(), failures::add).readOn();
    }

    @Override
    public void ended() {}

    @Override
    public void refused(Refusal refusal) {
        throw refusal;
    }

    @Override
    public void failed(String reason) {
        failures.add(reason);
    }
}
