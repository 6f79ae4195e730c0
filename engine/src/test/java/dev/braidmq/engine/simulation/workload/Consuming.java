package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.model.QueueModel;
import dev.braidmq.engine.simulation.world.World;
import java.util.List;
import java.util.Map;

/** Consuming from queues and getting from them; acknowledging, requeueing and rejecting. */
final class Consuming {
    private Consuming() {}

    /** A message left a queue: for good, or under a tag. */
    record Delivered(
            String queue, TestMessage message, long deaths, boolean redelivered, int returnCount, Model.Tag tag)
            implements Event {
        @Override
        public void applyTo(Model model) {
            QueueModel from = model.queue(queue);
            QueueModel.Copy copy = from.deliver(message, deaths, redelivered, returnCount, model.now);
            if (tag != null) {
                model.leases.put(tag, new Model.Held(from, copy, returnCount));
            }
        }
    }

    record FoundEmpty(String queue) implements Event {
        @Override
        public void applyTo(Model model) {
            if (model.mailboxes.containsKey(queue)) {
                model.queue(queue).requireCount(0, model.now);
            }
        }
    }

    record Settled(int channel, List<Long> tags, Verdict verdict) implements Event {
        @Override
        public void applyTo(Model model) {
            for (long tag : tags) {
                // A topic's deliveries have tags too, but no verdict changes a topic.
                Model.Held held = model.leases.remove(new Model.Tag(channel, tag));
                if (held == null || held.queue().deleted) {
                    continue;
                }
                Plan plan = held.queue().plan;
                if (verdict == Verdict.REQUEUE && held.returnCount() < plan.limit("x-delivery-limit")) {
                    held.queue().putBack(held.copy());
                } else if (verdict != Verdict.ACKNOWLEDGE && plan.deadLetters()) {
                    Death.Reason reason =
                            verdict == Verdict.REJECT ? Death.Reason.REJECTED : Death.Reason.DELIVERY_LIMIT;
                    held.queue().owe(held.copy(), reason);
                }
            }
        }
    }

    static List<Operation> operations() {
        return List.of(
                new Operation(10, Consuming::subscribe),
                new Operation(40, Consuming::get),
                new Operation(120, Consuming::settle),
                new Operation(8, (client, model) -> cancel(client)),
                new Operation(3, (client, model) -> close(client, client.anyChannel())),
                new Operation(10, (client, model) -> client.readBodies()));
    }

    static Subscription subscribe(Client client, Channel channel, String queue, int prefetch, boolean autoAck) {
        ConsumeOptions options = new ConsumeOptions(prefetch, autoAck, false, Map.of());
        return client.session
                .queues()
                .subscribe(channel.leases, queue, options, receiver(client, channel, queue, autoAck));
    }

    static Verdict anyVerdict(World world) {
        return world.oneIn(2)
                ? Verdict.ACKNOWLEDGE
                : world.pick(List.of(Verdict.ACKNOWLEDGE, Verdict.REQUEUE, Verdict.REJECT));
    }

    static void close(Client client, Channel channel) {
        Transactions.rollback(client, channel);
        client.note(channel.judge(Long.MAX_VALUE, true, Verdict.REQUEUE));
        channel.leases.close();
        client.channels.remove(channel);
    }

    private static void subscribe(Client client, Model model) {
        Channel channel = client.anyChannel();
        String queue = Topology.anyQueue(client, model).name();
        int prefetch = 1 + client.world.random.nextInt(12);
        channel.subscriptions.add(subscribe(client, channel, queue, prefetch, client.world.oneIn(6)));
    }

    private static void get(Client client, Model model) {
        Channel channel = client.anyChannel();
        String queue = Topology.anyQueue(client, model).name();
        boolean autoAck = client.world.oneIn(3);
        client.session.queues().get(channel.leases, queue, autoAck, receiver(client, channel, queue, autoAck));
    }

    private static void settle(Client client, Model model) {
        Channel channel = client.anyChannel();
        if (!channel.held.isEmpty()) {
            long tag = client.world.pick(List.copyOf(channel.held));
            boolean andEarlier = client.world.oneIn(6);
            Verdict verdict = anyVerdict(client.world);
            Model.Held held = model.leases.get(new Model.Tag(channel.number, tag));
            if (held != null && verdict != Verdict.ACKNOWLEDGE && tag % 3 == 0) {
                Amendments.amend(channel, tag, held);
            }
            client.note(channel.judge(tag, andEarlier, verdict));
            channel.leases.settle(tag, andEarlier, verdict);
        }
    }

    private static void cancel(Client client) {
        List<Subscription> subscriptions = client.anyChannel().subscriptions;
        if (!subscriptions.isEmpty()) {
            subscriptions.remove(0).cancel();
        }
    }

    private static Receiver receiver(Client client, Channel channel, String queue, boolean autoAck) {
        return new Receiver(
                client,
                (delivery, tag) -> {
                    Envelope envelope = delivery.message().envelope();
                    TestMessage message = TestMessage.in(envelope);
                    int times = client.world.deliveries.merge(queue + " " + message.id(), 1, Integer::sum);
                    require(times > 1 || !delivery.redelivered(), "%s is flagged, but was never delivered", message);
                    Amendments.check(client, queue, delivery);
                    Model.Tag held = autoAck ? null : new Model.Tag(channel.number, tag);
                    client.note(new Delivered(
                            queue,
                            message,
                            Deaths.countOf(envelope),
                            delivery.redelivered(),
                            delivery.returnCount(),
                            held));
                    if (!autoAck) {
                        channel.held.add(tag);
                    }
                },
                () -> client.note(new FoundEmpty(queue)));
    }
}
