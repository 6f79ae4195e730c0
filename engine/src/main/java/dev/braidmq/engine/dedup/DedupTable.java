package dev.braidmq.engine.dedup;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.paged.PageOwner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Deduplication's share of the durable state: the generations of each mailbox. Their keys are in the paged map. */
@Durable
public final class DedupTable implements DurableState, DestinationTable.Listener, PageOwner {
    /** A generation, and its places in the maps. */
    private static final int GENERATION_BYTES = 320;

    private final DestinationTable destinations;

    /** Oldest first. */
    private final Map<Long, Generation> byId = new LinkedHashMap<>();

    private final Map<Mailbox, List<Generation>> windows = new HashMap<>();
    private final Map<Mailbox, List<Generation>> whileQueued = new HashMap<>();
    private long aheadMillis;

    public DedupTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.listen(this);
        destinations.index().paged().own(GenerationPages.OWNER, GenerationPages.OWNER, this);
    }

    /** Returns a mailbox's generations, newest first. The list never changes. */
    List<Generation> of(Mailbox mailbox, Rule rule) {
        return under(rule).getOrDefault(mailbox, List.of());
    }

    Collection<Generation> all() {
        return byId.values();
    }

    boolean has(Generation generation) {
        return byId.containsKey(generation.id);
    }

    Generation require(long id) {
        Generation generation = byId.get(id);
        if (generation == null) {
            throw new IllegalArgumentException("no generation of deduplication keys has the id " + id);
        }
        return generation;
    }

    long nextId() {
        return destinations.nextId();
    }

    long aheadMillis() {
        return aheadMillis;
    }

    @Override
    public void register(RecordTypes types) {
        DedupChanges.register(types, this, destinations);
    }

    @Override
    public void snapshot(Snapshot changes) {
        if (aheadMillis != 0) {
            changes.add(new DedupChanges.ClockSet(this, aheadMillis));
        }
        for (Generation generation : all()) {
            changes.add(new DedupChanges.Opened(this, generation, generation.count(), generation.latestMillis()));
        }
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        all().forEach(generation -> tally.add(memoryKindOf(generation), GENERATION_BYTES));
    }

    @Override
    public void checkInvariants() {
        for (Generation generation : all()) {
            Invariants.require(
                    !generation.mailbox.isDeleted()
                            && of(generation.mailbox, generation.rule).contains(generation),
                    "remembered keys belong to a mailbox that exists",
                    generation.mailbox::describe);
        }
    }

    @Override
    public @Nullable String lossIn(byte[] from, byte[] to) {
        return all().stream().anyMatch(generation -> generation.pages.overlaps(from, to))
                ? "keys by which duplicates are known"
                : null;
    }

    /** Nothing needs mending, since a generation can do without any of its entries. */
    @Override
    public void dropped(byte[] from, byte[] to) {}

    @Applies
    @Override
    public void deleted(Destination destination, boolean asked, Collection<Destination> alsoDeleted) {
        if (!byId.isEmpty() && destination instanceof Mailbox mailbox) {
            for (Rule rule : Rule.values()) {
                for (Generation generation : of(mailbox, rule)) {
                    drop(generation);
                }
            }
        }
    }

    @Applies
    void add(Generation generation) {
        destinations.useId(generation.id);
        byId.put(generation.id, generation);
        List<Generation> grown = new ArrayList<>(of(generation.mailbox, generation.rule));
        grown.add(0, generation);
        under(generation.rule).put(generation.mailbox, List.copyOf(grown));
        generation.mailbox.vhost().ledger().add(memoryKindOf(generation), GENERATION_BYTES);
    }

    @Applies
    void drop(Generation generation) {
        generation.pages.clear();
        byId.remove(generation.id);
        List<Generation> rest = new ArrayList<>(of(generation.mailbox, generation.rule));
        rest.remove(generation);
        if (rest.isEmpty()) {
            under(generation.rule).remove(generation.mailbox);
        } else {
            under(generation.rule).put(generation.mailbox, List.copyOf(rest));
        }
        generation.mailbox.vhost().ledger().add(memoryKindOf(generation), -GENERATION_BYTES);
    }

    @Applies
    void setAheadMillis(long millis) {
        aheadMillis = millis;
    }

    private Map<Mailbox, List<Generation>> under(Rule rule) {
        return rule == Rule.WINDOW ? windows : whileQueued;
    }

    private static MemoryLedger.Kind memoryKindOf(Generation generation) {
        return generation.mailbox.kind() == Address.Kind.TOPIC ? MemoryLedger.Kind.TOPICS : MemoryLedger.Kind.QUEUES;
    }
}
