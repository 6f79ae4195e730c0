package dev.braidmq.engine.link;

import dev.braidmq.engine.queue.ExclusiveQueues;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.queue.QueueDeletion;
import dev.braidmq.engine.queue.QueueFactory;
import dev.braidmq.engine.routing.Binding;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.ExchangeChanges;
import dev.braidmq.engine.routing.ExchangeTable;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.topic.Channel;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicManager;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.store.index.Sequence;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes and deletes the queues and channels through which links take from exchanges and topics. */
public final class LinkInlets {
    private final Recorder recorder;
    private final ExchangeTable exchanges;
    private final QueueFactory queues;
    private final QueueDeletion queueDeletion;
    private final TopicManager topics;
    private final ExclusiveQueues exclusive;

    public LinkInlets(
            Recorder recorder,
            ExchangeTable exchanges,
            QueueFactory queues,
            QueueDeletion queueDeletion,
            TopicManager topics,
            ExclusiveQueues exclusive) {
        this.recorder = recorder;
        this.exchanges = exchanges;
        this.queues = queues;
        this.queueDeletion = queueDeletion;
        this.topics = topics;
        this.exclusive = exclusive;
    }

    /** Returns a link's inlet, first making or binding it if it is the link's own and the source is there. */
    @Nullable
    Queue open(Link link) {
        Queue inlet = link.inlet();
        Destination source = link.vhost().find(link.spec().source());
        if (source instanceof Exchange exchange
                && exchange.spec().problemWith(link.spec().key(), Map.of()) == null) {
            inlet = queues.open(link.vhost(), Names.LINK_QUEUE_PREFIX + link.id());
            Binding binding = new Binding(exchange, inlet, link.spec().key(), Map.of());
            if (!exchange.has(binding)) {
                recorder.record(new ExchangeChanges.Bound(exchanges, binding));
            }
        } else if (source instanceof Topic topic && inlet == null) {
            List<Long> ends =
                    topic.sequences().stream().map(Sequence::endOffset).toList();
            inlet = topics.makeChannel(topic, Names.LINK_CHANNEL_PREFIX + link.id(), false, ends);
        }
        return inlet;
    }

    boolean belongsToASession(Queue inlet) {
        return exclusive.hasOwner(inlet);
    }
    /** Deletes a link's own inlet, and returns how many messages went with it. */
    long delete(Link link) {
        Queue own = link.spec().source().kind() == Address.Kind.QUEUE ? null : link.inlet();
        long dropped = own == null ? 0 : own.messageCount();
        if (own instanceof Channel channel) {
            topics.deleteChannel(channel);
        } else if (own != null) {
            queueDeletion.delete(own);
        }
        return dropped;
    }
}
