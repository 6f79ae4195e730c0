package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.MailboxModel;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.TopicModel;
import dev.braidmq.engine.simulation.world.World;
import dev.braidmq.engine.value.Value;
import java.util.List;
import java.util.Map;

/** Reading topics from an offset, while retention removes what is old. */
final class Topics {
    private Topics() {}

    record Opened(String topic, int reader, int offset) implements Event {
        @Override
        public void applyTo(Model model) {
            ((TopicModel) model.mailbox(topic)).startReader(reader, offset);
        }
    }

    record Read(String topic, int reader, TestMessage message, long offset) implements Event {
        @Override
        public void applyTo(Model model) {
            ((TopicModel) model.mailbox(topic)).read(reader, message, offset, model.now);
        }
    }

    record ReachedEnd(String topic, int reader) implements Event {
        @Override
        public void applyTo(Model model) {
            ((TopicModel) model.mailbox(topic)).requireReadToEnd(reader, model.now);
        }
    }

    /** The end offset tells of messages that survived a crash and expired before anyone could read them. */
    record Trimmed(String topic, long count, long endOffset) implements Event {
        @Override
        public void applyTo(Model model) {
            ((TopicModel) model.mailbox(topic)).requireTrimmed(count, endOffset, model.now);
        }
    }

    static List<Operation> operations() {
        return List.of(new Operation(4, Topics::subscribe));
    }

    static Subscription subscribe(Client client, Channel channel, Opened start, int prefetch) {
        client.note(start);
        Map<String, Value> arguments = Map.of("x-stream-offset", new Value.Whole(start.offset));
        Receiver receiver = new Receiver(
                client,
                (delivery, tag) -> {
                    TestMessage message = TestMessage.in(delivery.message().envelope());
                    client.note(new Read(
                            start.topic,
                            start.reader,
                            message,
                            delivery.position().offset()));
                    channel.held.add(tag);
                },
                () -> {});
        return client.session
                .queues()
                .subscribe(
                        channel.leases, start.topic, new ConsumeOptions(prefetch, false, false, arguments), receiver);
    }

    private static void subscribe(Client client, Model model) {
        for (MailboxModel mailbox : model.mailboxes.values()) {
            if (mailbox instanceof TopicModel topic) {
                World world = client.world;
                Channel channel = client.anyChannel();
                Opened start =
                        new Opened(topic.plan.name(), world.nextNumber(), world.random.nextInt(topic.endOffset() + 1));
                channel.subscriptions.add(subscribe(client, channel, start, 1 + world.random.nextInt(20)));
            }
        }
    }
}
