package dev.braidmq.engine.link;

import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Vhost;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Refuses a link or a binding that would let a message come back round to a link for ever. It does not look at keys. A
 * cycle of bindings alone is harmless, since the router visits each exchange once.
 *
 * <p>An alternate exchange can come of any change to the policies, even a deletion, so it is not refused. A {@link LinkSender} asks
 * again after one, and waits.
 */
public final class Cycles {

    /** As an alternate, it leads to every queue and topic. */
    private static final Address DEFAULT_EXCHANGE = Address.of(Address.Kind.EXCHANGE, "");

    private record Step(Address at, boolean passedLink) {}

    private final Topology vhost;
    private final boolean followsAlternates;

    private final LinkTable table;

    /** Where the links that are not in the table lead, by their source. */
    private final Map<Address, List<Address>> more = new HashMap<>();

    /** Looks at a vhost's own links and at some more. */
    public Cycles(Topology vhost, LinkTable table, List<LinkSpec> moreLinks, boolean followsAlternates) {
        this.vhost = vhost;
        this.followsAlternates = followsAlternates;
        this.table = table;
        moreLinks.forEach(link -> more.computeIfAbsent(link.source(), absent -> new ArrayList<>(1))
                .add(link.destination()));
    }

    public static Cycles in(Vhost vhost, LinkTable table) {
        return new Cycles(new Topology(vhost), table, List.of(), true);
    }

    public void requireNoneByLink(Address source, Address destination) {
        requireNone(source, new Step(destination, true));
    }

    public void requireNoneByBinding(Address source, Address destination) {
        if (!more.isEmpty() || table.countIn(vhost.current()) > 0) {
            requireNone(source, new Step(destination, false));
        }
    }

    private void requireNone(Address source, Step first) {
        Set<Step> seen = new HashSet<>();
        ArrayDeque<Step> pending = new ArrayDeque<>(List.of(first));
        for (Step step = pending.poll(); step != null; step = pending.poll()) {
            if (step.passedLink && step.at.equals(source)) {
                throw Refusal.precondition("messages would go round for ever, since " + first.at + " leads back to "
                        + source + " by way of a link");
            }
            if (seen.add(step)) {
                boolean passedLink = step.passedLink;
                linkedFrom(step.at).forEach(end -> pending.add(new Step(end, true)));
                routedFrom(step.at, source).forEach(end -> pending.add(new Step(end, passedLink)));
            }
        }
    }

    private Stream<Address> linkedFrom(Address at) {
        return Stream.concat(
                table.at(vhost.current(), at).stream()
                        .map(Link::spec)
                        .filter(link -> link.source().equals(at))
                        .map(LinkSpec::destination),
                more.getOrDefault(at, List.of()).stream());
    }

    private Stream<Address> routedFrom(Address at, Address source) {
        if (at.equals(DEFAULT_EXCHANGE)) {
            return Stream.of(
                            Stream.of(source),
                            more.keySet().stream(),
                            table.in(vhost.current()).stream()
                                    .map(link -> link.spec().source()))
                    .flatMap(Function.identity())
                    .filter(end -> end.kind() == Address.Kind.QUEUE || end.kind() == Address.Kind.TOPIC);
        } else if (at.kind() != Address.Kind.EXCHANGE) {
            return Stream.empty();
        }
        return Stream.concat(
                vhost.boundTo(at.name()).stream(),
                Stream.ofNullable(followsAlternates ? vhost.alternateOf(at.name()) : null)
                        .map(alternate -> Address.of(Address.Kind.EXCHANGE, alternate)));
    }
}
