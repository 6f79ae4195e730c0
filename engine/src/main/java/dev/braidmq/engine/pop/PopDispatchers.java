package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.LeaseChanges;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.store.index.OffsetSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Has a {@link PopDispatcher} for each group and topic that has been popped of late. */
public final class PopDispatchers {
    private record Name(Group group, Topic topic) {}

    final PopServices services;
    private final Map<Name, PopDispatcher> all = new HashMap<>();

    public PopDispatchers(PopServices services) {
        this.services = services;
    }

    PopDispatcher open(Group group, Topic topic) {
        return all.computeIfAbsent(
                new Name(group, topic),
                name -> new PopDispatcher(services, group, topic, retired -> all.remove(name, retired)));
    }

    /** Gives messages a lease, and tells whoever waits for leases to end. */
    void lease(Topic popped, Lane lane, OffsetSet offsets, PopLease lease) {
        services.record(new LeaseChanges.Leased(lane.offsets(), lane.number(), offsets, lease));
        PopDispatcher dispatcher = find(popped, lane);
        if (dispatcher != null) {
            dispatcher.leased(lane, lease.untilMillis());
        }
    }

    /** Finishes a leased message, and tells whoever waits behind it. */
    void acknowledge(Topic popped, Lane lane, Receipt receipt) {
        services.record(new LeaseChanges.Acknowledged(
                lane.offsets(), lane.number(), OffsetSet.of(receipt.offset(), receipt.offset() + 1)));
        PopDispatcher dispatcher = find(popped, lane);
        if (dispatcher != null) {
            dispatcher.acknowledged(receipt);
        }
    }

    @Nullable
    PopDispatcher find(Topic popped, Lane lane) {
        return all.get(new Name(lane.offsets().group(), popped));
    }
}
