package dev.braidmq.engine.policy;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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
    private final Map<Vhost, Map<String, Policy>> byVhost = new LinkedHashMap<>();
    private long alternatesVersion;

    public PolicyTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.vhosts().listen(this);
    }
    /** Returns a vhost's policies in the order of their names. */
    public List<Policy> in(Vhost vhost) {
        return List.copyOf(byVhost.getOrDefault(vhost, Map.of()).values());
    }

    public @Nullable Policy find(Vhost vhost, String name) {
        return byVhost.getOrDefault(vhost, Map.of()).get(name);
    }

    public @Nullable Policy inForceOn(Destination destination) {
        String name = destination.effective().policy();
        return name == null ? null : find(destination.vhost(), name);
    }
    /** Returns a number that grows whenever an exchange gets an alternate, which can close a cycle through a link. */
    public long alternatesVersion() {
        return alternatesVersion;
    }
    /**
     * Returns the records that would give some of a vhost's destinations what their arguments and its policies now say.
     */
    public List<PolicyChanges.SettingsGiven> outcomes(Vhost vhost, List<Destination> some) {
        List<Policy> policies = in(vhost);
        return grouped(some, one -> {
            EffectiveSettings due = one.settingsUnder(policies);
            return due.equals(one.effective()) ? null : due;
        });
    }

    @Override
    public void register(RecordTypes types) {
        PolicyChanges.register(types, this, destinations);
    }

    @Override
    public void snapshot(List<Change> changes) {
        byVhost.forEach((vhost, policies) ->
                policies.values().forEach(policy -> changes.add(new PolicyChanges.PolicySet(this, vhost, policy))));
        changes.addAll(grouped(
                destinations.all(Destination.class),
                one -> one.effective().equals(EffectiveSettings.NONE) ? null : one.effective()));
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        byVhost.remove(vhost);
    }

    @Applies
    void put(Vhost vhost, String name, @Nullable Policy policy) {
        byVhost.computeIfAbsent(vhost, absent -> new TreeMap<>()).compute(name, (key, former) -> policy);
    }

    @Applies
    void give(EffectiveSettings settings, List<Destination> receivers) {
        for (Destination receiver : receivers) {
            receiver.setEffective(settings);
        }
        alternatesVersion += settings.alternate() == null ? 0 : 1;
    }
    /** Destinations with equal settings share a record, and so share the settings in memory. Null leaves one out. */
    private List<PolicyChanges.SettingsGiven> grouped(
            List<Destination> all, Function<Destination, @Nullable EffectiveSettings> settingsOf) {
        Map<EffectiveSettings, List<Destination>> receivers = new LinkedHashMap<>();
        for (Destination one : all) {
            EffectiveSettings settings = settingsOf.apply(one);
            if (settings != null) {
                receivers
                        .computeIfAbsent(settings, absent -> new ArrayList<>(1))
                        .add(one);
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
