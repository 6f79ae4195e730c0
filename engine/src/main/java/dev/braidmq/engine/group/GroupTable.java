package dev.braidmq.engine.group;

import dev.braidmq.engine.group.leases.GroupLeases;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Each vhost's consumer groups. */
@Durable
public final class GroupTable implements DurableState, VhostTable.Listener {
    private final DestinationTable destinations;

    private final Map<Vhost, Map<String, Group>> byVhost = new LinkedHashMap<>();
    private long version;

    public GroupTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.vhosts().listen(this);
    }

    public @Nullable Group find(Vhost vhost, String name) {
        return byVhost.getOrDefault(vhost, Map.of()).get(name);
    }
    /** Returns the offsets in a topic of the group of a name, if there is one that has any. */
    public @Nullable ConsumerOffsets offsetsOf(String name, Topic topic) {
        Group group = find(topic.vhost(), name);
        return group == null ? null : group.offsetsIn(topic);
    }
    /** Returns a vhost's groups in the order of their names. */
    public List<Group> in(Vhost vhost) {
        return List.copyOf(byVhost.getOrDefault(vhost, Map.of()).values());
    }
    /** Returns the record after which a group counts as reading a topic by POP, or as pulling it. */
    public Change readBy(ConsumerOffsets offsets, boolean isPopped) {
        GroupLeases leases = offsets.leases();
        GroupLeases.Head head =
                leases == null ? new GroupLeases.Head(destinations.nextId(), true, 0, 0) : leases.head();
        return new LeaseChanges.Opened(destinations, offsets, head.popped(isPopped));
    }

    /** Returns a number that grows whenever a group is made, changed or deleted, which can change who may use it. */
    long version() {
        return version;
    }

    @Override
    public void register(RecordTypes types) {
        GroupChanges.register(types, this, destinations);
        LeaseChanges.register(types, this, destinations);
    }

    @Override
    public void snapshot(Snapshot changes) {
        for (Group group : all()) {
            changes.add(
                    new GroupChanges.GroupSet(this, group.vhost(), group.name(), group.settings(), group.sources()));
            if (!group.attributes().isEmpty()) {
                changes.add(new GroupChanges.AttributesSet(group, group.attributes()));
            }
            group.modes().forEach((topic, mode) -> changes.add(new LeaseChanges.ModeSet(group, topic, mode)));
            for (ConsumerOffsets offsets : group.allOffsets()) {
                offsets.commits()
                        .forEach((lane, commit) -> changes.add(new GroupChanges.Committed(
                                offsets.topic(), group, lane, commit.offset(), commit.reset(), offsets.seenMillis())));
                changes.add(new GroupChanges.OffsetsRestored(offsets, offsets.sinceMillis(), offsets.lostCount()));
                LeaseChanges.snapshot(changes, destinations, offsets);
                if (offsets.isBehindBarrier()) {
                    changes.add(new GroupChanges.BarrierSet(offsets, offsets.barrier()));
                }
            }
        }
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        for (Group group : all()) {
            tally.add(MemoryLedger.Kind.GROUPS, group.memoryBytes());
            group.allOffsets().forEach(offsets -> tally.add(MemoryLedger.Kind.GROUPS, offsets.memoryBytes()));
        }
    }

    @Override
    public void checkInvariants() {
        for (Group group : all()) {
            for (ConsumerOffsets offsets : group.allOffsets()) {
                Topic topic = offsets.topic();
                Invariants.require(
                        !topic.isDeleted() && topic.followers().contains(offsets),
                        "a topic keeps messages for each group that has offsets in it",
                        group::describe);
                offsets.commits()
                        .forEach((lane, commit) -> Invariants.require(
                                commit.offset() <= topic.endOffset(lane),
                                "no offset is beyond its partition's end",
                                group::describe));
                offsets.commits().forEach((lane, commit) -> {
                    PartitionLeases taken = offsets.leasesIn(lane);
                    Invariants.require(
                            taken == null || taken.liesFrom(commit.offset()),
                            "POP has taken only what lies beyond the committed offset",
                            group::describe);
                });
            }
        }
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        in(vhost).forEach(this::delete);
        byVhost.remove(vhost);
    }

    @Applies
    void set(Vhost vhost, String name, GroupSettings settings, List<String> sources) {
        byVhost.computeIfAbsent(vhost, absent -> new TreeMap<>())
                .computeIfAbsent(name, absent -> new Group(vhost, name))
                .set(settings, sources);
        version++;
    }

    @Applies
    void delete(Group group) {
        for (ConsumerOffsets offsets : group.allOffsets()) {
            offsets.delete();
        }
        Objects.requireNonNull(byVhost.get(group.vhost())).remove(group.name());
        group.vhost().ledger().add(MemoryLedger.Kind.GROUPS, -group.memoryBytes());
        version++;
    }

    private List<Group> all() {
        return byVhost.values().stream()
                .flatMap(groups -> groups.values().stream())
                .toList();
    }
}
