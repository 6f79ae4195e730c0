package dev.braidmq.engine.group;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Sizes;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Readers that share a name, and {@link ConsumerOffsets} in each of their topics. */
@Durable
public final class Group {
    /** Itself, its membership, and its records in a checkpoint. */
    private static final int OWN_BYTES = 512;

    private static final int MODE_BYTES = 160;

    private final Vhost vhost;
    private final String name;
    private final Map<Topic, ConsumerOffsets> offsets = new LinkedHashMap<>();
    private GroupSettings settings = GroupSettings.DEFAULT;

    /** The settings that a protocol keeps on it, and that mean nothing to the engine. */
    private Map<String, Value> attributes = Map.of();

    /** The names of the topics that it has read. Whoever may read them all may use the group and its own topics. */
    private List<String> sources = List.of();

    private Set<String> sourceSet = Set.of();

    /** By topic, where it is not the default. */
    private Map<String, ConsumeMode> modes = Map.of();

    Group(Vhost vhost, String name) {
        this.vhost = vhost;
        this.name = name;
        vhost.ledger().add(MemoryLedger.Kind.GROUPS, memoryBytes());
    }

    /** Returns the memory that a group takes without its offsets. */
    public static long priceOf(String name, List<String> sources, Map<String, Value> attributes) {
        return OWN_BYTES + Sizes.of(name) + Sizes.ofTexts(sources) + Sizes.of(attributes);
    }

    public static long priceOfMode(String topic) {
        return MODE_BYTES + Sizes.of(topic);
    }

    public long memoryBytes() {
        return priceOf(name, sources, attributes)
                + modes.keySet().stream().mapToLong(Group::priceOfMode).sum();
    }

    public Vhost vhost() {
        return vhost;
    }

    public String name() {
        return name;
    }

    public GroupSettings settings() {
        return settings;
    }

    public Map<String, Value> attributes() {
        return attributes;
    }

    /** Returns by topic the modes that are not the default. */
    public Map<String, ConsumeMode> modes() {
        return modes;
    }

    public ConsumeMode modeIn(String topic) {
        return modes.getOrDefault(topic, ConsumeMode.DEFAULT);
    }

    public List<String> sources() {
        return sources;
    }

    public @Nullable ConsumerOffsets offsetsIn(@Nullable Topic topic) {
        return offsets.get(topic);
    }

    public List<ConsumerOffsets> allOffsets() {
        return List.copyOf(offsets.values());
    }

    boolean hasRead(String topic) {
        return sourceSet.contains(topic);
    }

    public String describe() {
        return "group '" + name + "' in vhost '" + vhost.name() + "'";
    }

    @Applies
    void set(GroupSettings newSettings, List<String> newSources) {
        settings = newSettings;
        vhost.ledger().add(MemoryLedger.Kind.GROUPS, Sizes.ofTexts(newSources) - Sizes.ofTexts(sources));
        sources = newSources;
        sourceSet = Set.copyOf(newSources);
    }

    @Applies
    void setAttributes(Map<String, Value> value) {
        vhost.ledger().add(MemoryLedger.Kind.GROUPS, Sizes.of(value) - Sizes.of(attributes));
        attributes = value;
    }

    @Applies
    void setMode(String topic, ConsumeMode mode) {
        long beforeBytes = memoryBytes();
        Map<String, ConsumeMode> changed = new TreeMap<>(modes);
        changed.put(topic, mode);
        changed.remove(topic, ConsumeMode.DEFAULT);
        modes = Collections.unmodifiableMap(changed);
        vhost.ledger().add(MemoryLedger.Kind.GROUPS, memoryBytes() - beforeBytes);
    }

    @Applies
    ConsumerOffsets openOffsets(Topic topic, long sinceMillis) {
        ConsumerOffsets found = offsets.get(topic);
        if (found == null) {
            found = new ConsumerOffsets(this, topic, sinceMillis);
            offsets.put(topic, found);
            topic.addFollower(found);
            found.recount();
        }
        return found;
    }

    @Applies
    void forget(Topic topic) {
        ConsumerOffsets forgotten = offsets.remove(topic);
        if (forgotten != null) {
            forgotten.dropLeases();
            forgotten.recount();
        }
    }
}
