package dev.braidmq.engine.definitions;

import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What a plan has read of the state. Clients go on while a large import is planned, and the plan is good only if all of this
 * is still so when it is recorded.
 */
final class Premises {
    private record Premise(
            Supplier<? extends @Nullable Object> read,
            @Nullable Object seen) {}

    private final DestinationTable destinations;
    private final long firstNewId;
    private final Map<List<?>, Premise> all = new HashMap<>();

    /** The names that nothing had. In a large import those are most, and only what is new since can have taken one. */
    private final Map<Vhost, Set<String>> freeNames = new HashMap<>();

    private boolean broken;

    Premises(DestinationTable destinations) {
        this.destinations = destinations;
        this.firstNewId = destinations.nextId();
    }

    /** Notes how something is now. The values must be such that nothing changes them. */
    void note(List<?> subject, Supplier<? extends @Nullable Object> read) {
        Premise now = new Premise(read, read.get());
        Premise earlier = all.putIfAbsent(subject, now);
        broken |= earlier != null && !Objects.equals(earlier.seen, now.seen);
    }

    /** Notes which exchange, queue and topic have a name. */
    void noteName(Vhost vhost, String name) {
        Set<String> free = freeNames.computeIfAbsent(vhost, absent -> new HashSet<>());
        if (!vhost.hasExchange(name) && !vhost.hasQueue(name) && !vhost.hasTopic(name)) {
            free.add(name);
            return;
        }
        broken |= free.contains(name);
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
        return !broken
                && !isAFreeNameTaken()
                && all.values().stream().allMatch(premise -> Objects.equals(premise.seen, premise.read.get()));
    }

    private boolean isAFreeNameTaken() {
        return LongStream.range(firstNewId, destinations.nextId())
                .mapToObj(destinations::find)
                .anyMatch(made -> made != null
                        && made.isNamed()
                        && freeNames.getOrDefault(made.vhost(), Set.of()).contains(made.name()));
    }
}
