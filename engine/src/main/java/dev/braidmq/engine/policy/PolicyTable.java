package dev.braidmq.engine.policy;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Each vhost's policies. Storing one changes no destination: what it gives to each follows in records of its own, so
 * that releases which would weigh a policy differently still agree on what a log means.
 */
@Durable
public final class PolicyTable implements DurableState, VhostTable.Listener {
    /** It bounds the size of one record. */
    private static final int MAX_DESTINATIONS_PER_RECORD = 4096;

    private final DestinationTable destinations;
    private final Map<Vhost, VhostPolicies> byVhost = new LinkedHashMap<>();

    /** Lets destinations share equal settings in memory, whichever records gave them. */
    private final Map<EffectiveSettings, WeakReference<EffectiveSettings>> inUse = new WeakHashMap<>();

    private long alternatesVersion;
    private long version;

    public PolicyTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.vhosts().listen(this);
    }
    /** Returns a vhost's policies of a kind, in the order of their names. */
    public List<Policy> in(Vhost vhost, Policy.Kind kind) {
        return indexOf(vhost).of(kind).all();
    }

    public boolean hasAnyIn(Vhost vhost) {
        return !indexOf(vhost).isEmpty();
    }

    public @Nullable Policy find(Vhost vhost, Policy.Kind kind, String name) {
        return indexOf(vhost).of(kind).find(name);
    }

    /** Returns what is in force under a vhost's policies, once some have been added or replaced. */
    public PolicyLookup lookupWith(Vhost vhost, VhostPolicies planned) {
        return (kind, name, type) -> {
            Policy added = planned.inForce(kind, name, type);
            Policy kept = indexOf(vhost)
                    .of(kind)
                    .first(
                            name,
                            stored -> planned.of(kind).find(stored.name()) == null && stored.appliesTo(name, type));
            return added == null || (kept != null && Policy.PRECEDENCE.compare(kept, added) < 0) ? kept : added;
        };
    }

    /** Returns a number that grows whenever a policy is set or deleted. */
    public long version() {
        return version;
    }

    /** Returns how much more memory it would take to give a name a policy, or none. */
    public long priceOfSetting(Vhost vhost, Policy.Kind kind, String name, @Nullable Policy policy) {
        Policy former = find(vhost, kind, name);
        return (policy == null ? 0 : policy.memoryBytes()) - (former == null ? 0 : former.memoryBytes());
    }

    public @Nullable Policy inForceOn(Destination destination) {
        String name = destination.effective().policy();
        return name == null ? null : find(destination.vhost(), Policy.Kind.REGULAR, name);
    }

    public @Nullable Policy operatorPolicyOn(Destination destination) {
        String name = destination.effective().operatorPolicy();
        return name == null ? null : find(destination.vhost(), Policy.Kind.OPERATOR, name);
    }
    /** Returns a number that grows whenever an exchange gets an alternate, which can close a cycle through a link. */
    public long alternatesVersion() {
        return alternatesVersion;
    }
    /**
     * Returns the records that would give some of a vhost's destinations what their arguments and its policies now say.
     */
    public List<PolicyChanges.SettingsGiven> outcomes(Vhost vhost, List<Destination> some) {
        return outcomes(indexOf(vhost), some);
    }

    List<PolicyChanges.SettingsGiven> outcomes(PolicyLookup policies, List<Destination> some) {
        return grouped(some, one -> changeOf(one, policies));
    }

    /** Returns the settings that a destination is due, unless it has them. */
    static @Nullable EffectiveSettings changeOf(Destination destination, PolicyLookup policies) {
        EffectiveSettings due = destination.settingsUnder(policies);
        return due.isSameAs(destination.effective()) ? null : due;
    }

    @Override
    public void register(RecordTypes types) {
        PolicyChanges.register(types, this, destinations);
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        byVhost.values()
                .forEach(policies ->
                        policies.all().forEach(policy -> tally.add(MemoryLedger.Kind.POLICIES, policy.memoryBytes())));
    }

    @Override
    public void snapshot(Snapshot changes) {
        byVhost.forEach((vhost, policies) ->
                policies.all().forEach(policy -> changes.add(new PolicyChanges.PolicySet(this, vhost, policy))));
        changes.addAll(grouped(
                destinations.all(Destination.class),
                one -> one.effective().isSameAs(EffectiveSettings.NONE) ? null : one.effective()));
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        indexOf(vhost).all().forEach(policy -> put(vhost, policy.kind(), policy.name(), null));
        byVhost.remove(vhost);
    }

    @Applies
    void put(Vhost vhost, Policy.Kind kind, String name, @Nullable Policy policy) {
        vhost.ledger().add(MemoryLedger.Kind.POLICIES, priceOfSetting(vhost, kind, name, policy));
        PolicyIndex index =
                byVhost.computeIfAbsent(vhost, absent -> new VhostPolicies()).of(kind);
        if (policy == null) {
            index.remove(name);
        } else {
            index.put(policy);
        }
        version++;
    }

    @Applies
    void give(EffectiveSettings settings, List<Destination> receivers) {
        WeakReference<EffectiveSettings> known = inUse.get(settings);
        EffectiveSettings shared = known == null ? null : known.get();
        if (shared == null) {
            shared = settings;
            inUse.put(settings, new WeakReference<>(settings));
        }
        for (Destination receiver : receivers) {
            receiver.setEffective(shared);
            receiver.recount();
            receiver.governed().forEach(Destination::recount);
        }
        alternatesVersion += settings.alternate() == null ? 0 : 1;
    }

    VhostPolicies indexOf(Vhost vhost) {
        VhostPolicies index = byVhost.get(vhost);
        return index != null ? index : new VhostPolicies();
    }

    /** Destinations with equal settings share a record, and so share the settings in memory. Null leaves one out. */
    List<PolicyChanges.SettingsGiven> grouped(
            List<Destination> all, Function<Destination, @Nullable EffectiveSettings> settingsOf) {
        Map<EffectiveSettings, List<Destination>> receivers = new LinkedHashMap<>();
        EffectiveSettings last = null;
        List<Destination> ofLast = new ArrayList<>();
        for (Destination one : all) {
            EffectiveSettings settings = settingsOf.apply(one);
            if (settings != null) {
                if (last == null || !settings.isSameAs(last)) {
                    last = settings;
                    ofLast = receivers.computeIfAbsent(settings, absent -> new ArrayList<>(1));
                }
                ofLast.add(one);
            }
        }
        List<PolicyChanges.SettingsGiven> records = new ArrayList<>();
        receivers.forEach((settings, same) -> {
            for (int from = 0; from < same.size(); from += MAX_DESTINATIONS_PER_RECORD) {
                int to = Math.min(same.size(), from + MAX_DESTINATIONS_PER_RECORD);
                records.add(new PolicyChanges.SettingsGiven(this, settings, same.subList(from, to)));
            }
        });
        return records;
    }
}
