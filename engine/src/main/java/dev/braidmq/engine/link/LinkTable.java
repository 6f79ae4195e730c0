package dev.braidmq.engine.link;

import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Each vhost's links. Their inlets come and go by records of their own. */
@Durable
public final class LinkTable implements DurableState, VhostTable.Listener {
    /** With a format it has a type of its own, and may take the place of a link that has its id. */
    record Added(LinkTable links, Link link) implements Change {
        static final int TYPE = 90;
        static final int TYPE_WITH_FORMAT = 92;

        static Added read(FieldReader in, LinkTable links, boolean hasFormat) {
            return new Added(
                    links,
                    new Link(
                            in.number(),
                            links.destinations.readVhost(in),
                            new LinkSpec(
                                    Address.parse(Fields.readText(in)),
                                    Address.parse(Fields.readText(in)),
                                    Fields.readText(in),
                                    in.flag() ? Side.RIGHT : Side.LEFT,
                                    hasFormat ? ListFormat.parse(Fields.readText(in)) : null)));
        }

        @Override
        public int type() {
            return link.spec().format() == null ? TYPE : TYPE_WITH_FORMAT;
        }

        @Override
        public void writeTo(FieldWriter out) {
            LinkSpec spec = link.spec();
            Fields.writeText(out.number(link.id()), link.vhost().name());
            Fields.writeText(out, spec.source().toString());
            Fields.writeText(out, spec.destination().toString());
            Fields.writeText(out, spec.key());
            out.flag(spec.oldEnd() == Side.RIGHT);
            if (spec.format() != null) {
                Fields.writeText(out, spec.format().toString());
            }
        }

        @Override
        public void apply() {
            links.destinations.useId(link.id());
            links.put(link.vhost(), link.id(), link);
        }
    }

    record Removed(LinkTable links, Vhost vhost, long id) implements Change {
        static final int TYPE = 91;

        static Removed read(FieldReader in, LinkTable links) {
            return new Removed(links, links.destinations.readVhost(in), in.number());
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            out.number(id);
        }

        @Override
        public void apply() {
            links.put(vhost, id, null);
        }
    }

    private final DestinationTable destinations;

    private final Map<Vhost, Map<Long, Link>> byVhost = new LinkedHashMap<>();

    /** Each link is there for both of its ends. */
    private final Map<Vhost, Map<Address, Set<Link>>> byEnd = new HashMap<>();

    public LinkTable(DestinationTable destinations) {
        this.destinations = destinations;
        destinations.vhosts().listen(this);
    }

    /** Returns a vhost's links, oldest first. */
    public List<Link> in(Vhost vhost) {
        return List.copyOf(byVhost.getOrDefault(vhost, Map.of()).values());
    }

    /** Returns the links that start or end at an address, oldest first. */
    public List<Link> at(Vhost vhost, Address end) {
        return List.copyOf(byEnd.getOrDefault(vhost, Map.of()).getOrDefault(end, Set.of()));
    }

    public int countIn(Vhost vhost) {
        return byVhost.getOrDefault(vhost, Map.of()).size();
    }

    public @Nullable Link find(Vhost vhost, long id) {
        return byVhost.getOrDefault(vhost, Map.of()).get(id);
    }

    public boolean has(Link link) {
        return find(link.vhost(), link.id()) != null;
    }

    /** Returns the link that waits for the format which a new one has, and is otherwise like it. */
    public @Nullable Link mendedBy(Vhost vhost, LinkSpec spec) {
        return spec.format() == null
                ? null
                : at(vhost, spec.destination()).stream()
                        .filter(link -> spec.mends(link.spec()))
                        .findFirst()
                        .orElse(null);
    }

    /** Returns the record that adds a link. One that mends another gets its id, and so the messages in its inlet. */
    public Added additionOf(Vhost vhost, LinkSpec spec) {
        Link mended = mendedBy(vhost, spec);
        return new Added(this, new Link(mended == null ? destinations.nextId() : mended.id(), vhost, spec));
    }
    /** Returns a destination's address or, for a link's own queue, where that link leads. */
    public Address endOf(Destination destination) {
        if (!destination.name().startsWith(Names.LINK_QUEUE_PREFIX)) {
            return destination.address();
        }
        return in(destination.vhost()).stream()
                .filter(link -> destination.equals(link.inlet()))
                .map(link -> link.spec().destination())
                .findAny()
                .orElse(destination.address());
    }

    @Override
    public void register(RecordTypes types) {
        types.add(Added.TYPE, in -> Added.read(in, this, false));
        types.add(Added.TYPE_WITH_FORMAT, in -> Added.read(in, this, true));
        types.add(Removed.TYPE, in -> Removed.read(in, this));
    }

    @Override
    public void countMemory(MemoryLedger.Tally tally) {
        byVhost.values()
                .forEach(links -> links.values().forEach(link -> tally.add(MemoryLedger.Kind.LINKS, priceOf(link))));
    }

    @Override
    public void snapshot(Snapshot changes) {
        byVhost.values().forEach(links -> links.values().forEach(link -> changes.add(new Added(this, link))));
    }

    @Applies
    @Override
    public void vhostClosed(Vhost vhost) {
        vhostDeleted(vhost);
    }

    @Applies
    @Override
    public void vhostDeleted(Vhost vhost) {
        in(vhost).forEach(link -> put(vhost, link.id(), null));
        byVhost.remove(vhost);
        byEnd.remove(vhost);
    }

    @Applies
    private void put(Vhost vhost, long id, @Nullable Link link) {
        vhost.ledger().add(MemoryLedger.Kind.LINKS, priceOf(link) - priceOf(find(vhost, id)));
        Link former = find(vhost, id);
        byVhost.computeIfAbsent(vhost, absent -> new LinkedHashMap<>()).compute(id, (key, same) -> link);
        Map<Address, Set<Link>> ends = byEnd.computeIfAbsent(vhost, absent -> new HashMap<>());
        for (Address end : endsOf(former)) {
            ends.computeIfPresent(end, (key, links) -> links.remove(former) && links.isEmpty() ? null : links);
        }
        for (Address end : endsOf(link)) {
            ends.computeIfAbsent(end, absent -> new LinkedHashSet<>(2)).add(link);
        }
    }

    private static List<Address> endsOf(@Nullable Link link) {
        return link == null
                ? List.of()
                : List.of(link.spec().source(), link.spec().destination());
    }

    private static long priceOf(@Nullable Link link) {
        return link == null ? 0 : link.spec().memoryBytes();
    }
}
