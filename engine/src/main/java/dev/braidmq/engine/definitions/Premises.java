package dev.braidmq.engine.definitions;

import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a plan has read of the state. Clients go on while a large import is planned, and the plan is good only if all of this
 * is still so when it is recorded.
 */
final class Premises {
    private record Premise(
            Supplier<? extends @Nullable Object> read,
            @Nullable Object seen) {}

    private final Map<List<?>, Premise> all = new HashMap<>();
    private boolean broken;

    /** Notes how something is now. The values must be such that nothing changes them. */
    void note(List<?> subject, Supplier<? extends @Nullable Object> read) {
        Premise now = new Premise(read, read.get());
        Premise earlier = all.putIfAbsent(subject, now);
        broken |= earlier != null && !Objects.equals(earlier.seen, now.seen);
    }

    /** Notes which exchange, queue and topic have a name. */
    void noteName(Vhost vhost, String name) {
        note(List.of(vhost, name), () -> {
            Topic topic = Topic.in(vhost, name);
            return Arrays.asList(
                    Exchange.in(vhost, name),
                    Queue.in(vhost, name),
                    topic == null
                            ? null
                            : List.of(
                                    topic,
                                    topic.spec(),
                                    topic.role(),
                                    topic.shape(),
                                    Definitions.Retention.of(topic),
                                    topic.attributes()));
        });
    }

    boolean hold() {
        return !broken && all.values().stream().allMatch(premise -> Objects.equals(premise.seen, premise.read.get()));
    }
}
