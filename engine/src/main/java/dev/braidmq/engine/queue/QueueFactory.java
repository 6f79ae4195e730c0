package dev.braidmq.engine.queue;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.policy.Policies;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.settings.RuleChange;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;

/** Makes queues on the engine's own authority. */
public final class QueueFactory {
    private final Recorder recorder;
    private final DestinationTable destinations;
    private final Policies policies;
    private final Dispatchers dispatchers;

    public QueueFactory(Recorder recorder, DestinationTable destinations, Policies policies, Dispatchers dispatchers) {
        this.recorder = recorder;
        this.destinations = destinations;
        this.policies = policies;
        this.dispatchers = dispatchers;
    }

    public Queue create(Vhost vhost, String name, QueueSpec spec) {
        long id = destinations.nextId();
        recorder.record(new QueueTable.Declared(destinations, id, vhost, name, spec));
        Queue queue = destinations.require(id, Queue.class);
        policies.applyTo(queue);
        dispatchers.review(queue);
        return queue;
    }

    void changeRules(Mailbox queue, RuleChange change, Actor by) {
        policies.changeRules(queue, change, by);
    }
    /** Returns the queue of a name, making a plain durable one if there is none. */
    public Queue open(Vhost vhost, String name) {
        Queue queue = Queue.in(vhost, name);
        return queue != null ? queue : create(vhost, name, QueueSpec.PLAIN);
    }
}
