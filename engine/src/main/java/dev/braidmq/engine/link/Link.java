package dev.braidmq.engine.link;

import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.vhost.Vhost;
import org.jspecify.annotations.Nullable;

/**
 * A standing order to carry messages. It names its ends, and waits while either is missing.
 *
 * <p>It takes them from its <i>inlet</i>: the source itself if that is a queue or a list, a queue of its own that is
 * bound to an exchange, or a channel of its own on a topic.
 */
public record Link(long id, Vhost vhost, LinkSpec spec) {

    /** Returns the inlet, if it is there and is no list. */
    @Nullable
    Queue inlet() {
        Address source = spec.source();
        Topic topic = Topic.in(vhost, source.name());
        return switch (source.kind()) {
            case EXCHANGE -> Queue.in(vhost, Names.LINK_QUEUE_PREFIX + id);
            case TOPIC -> topic == null ? null : topic.channels().find(Names.LINK_CHANNEL_PREFIX + id);
            case QUEUE -> Queue.in(vhost, source.name());
            default -> null;
        };
    }
}
