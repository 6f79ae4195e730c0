package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.MailboxModel;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.model.QueueModel;
import java.util.ArrayList;
import java.util.List;

/** Takes everything out of a broker whose disk is sound, so that the events show all that it held. */
public final class Audit {
    private Audit() {}

    /** The broker has had all the time that it needs. */
    record CameToRest() implements Event {
        @Override
        public void applyTo(Model model) {
            for (MailboxModel mailbox : model.mailboxes.values()) {
                if (mailbox instanceof QueueModel queue) {
                    queue.requireAtRest(model.now);
                }
            }
            model.deletedQueues.forEach(QueueModel::requireNothingOwed);
            Delays.requireNoneOverdue(model);
        }
    }

    /** Reveals the messages, then the bindings by sending through them, then the timers by letting them all fire. */
    public static void run(Client client) {
        KeyUse.audit(client);
        PopUse.beginAudit(client);
        Channels.beginAudit(client);
        Topology.prepare(client);
        drain(client);
        KeyedUse.beginAudit(client);
        PartitionAudit.begin(client);
        for (String exchange : Topology.EXCHANGES) {
            Publishing.Publication probe =
                    new Publishing.Publication(TestMessage.of(client.world.nextNumber(), 1), exchange, "");
            Publishing.publish(client, probe, probe.whole());
        }
        drain(client);
        client.node.jump(Delays.MAX_MILLIS + client.world.setBackMillis);
        client.node.run(200);
        drain(client);
        KeyedUse.endAudit(client);
        Channels.endAudit(client);
        PartitionAudit.end(client);
        LinkUse.audit(client);
        DeadLetterUse.audit(client);
        client.session.backlogs().purgeUndeliverable("all");
        Imports.audit(client);
        AbandonedDelays.audit(client);
        OrderUse.audit(client);
        PopUse.endAudit(client);
        KeyUse.requireNoMemory(client.keys);
    }

    /** Checks that the broker, which has been left alone for a while, has nothing left to do. */
    public static void requireAtRest(Client client) {
        // Counting wakes a queue, so it comes second.
        client.note(new CameToRest());
        for (Plan plan : client.world.plans) {
            long count = Topology.count(client, plan);
            if (plan.isTopic() && count >= 0) {
                long endOffset =
                        client.session.partitions().extent(plan.name(), 0).endOffset();
                client.note(new Topics.Trimmed(plan.name(), count, endOffset));
            }
        }
        Delays.count(client);
    }

    private static void drain(Client client) {
        Channel channel = client.openChannel();
        List<Subscription> subscriptions = new ArrayList<>();
        List<Event> ends = new ArrayList<>();
        for (Plan plan : client.world.plans) {
            if (Topology.count(client, plan) < 0) {
                continue;
            }
            if (plan.isTopic()) {
                Topics.Opened start = new Topics.Opened(plan.name(), client.world.nextNumber(), 0);
                subscriptions.add(Topics.subscribe(client, channel, start, Leases.MAX_HELD));
                ends.add(new Topics.ReachedEnd(plan.name(), start.reader()));
            } else {
                subscriptions.add(Consuming.subscribe(client, channel, plan.name(), 0, true));
                ends.add(new Consuming.FoundEmpty(plan.name()));
            }
        }
        client.node.run(0);
        client.readBodies();
        client.node.run(0);
        requireAtRest(client);
        ends.forEach(client::note);
        subscriptions.forEach(Subscription::cancel);
        Consuming.close(client, channel);
        client.readBodies();
        require(client.bodies.isEmpty(), "a body never arrives in full");
    }
}
