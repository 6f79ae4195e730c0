package dev.braidmq.engine.link;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says which links may be added, for clients and imports alike. */
public final class LinkRules {

    private static final int MAX_LINKS = 10_000;

    private LinkRules() {}

    /** Refuses a link that no topology could make right, or that is one too many. */
    public static void validate(LinkSpec spec, int countWithIt) {
        validate(spec.source());
        validate(spec.destination());
        if (Text.encode(spec.key()).length > Names.MAX_BYTES) {
            throw Refusal.precondition("a link's key may have at most " + Names.MAX_BYTES + " bytes");
        }
        ListFormat format = spec.format();
        boolean takesItems =
                format != null && !format.makesJobs() && spec.source().kind() == Address.Kind.LIST;
        if (format != null && !takesItems && spec.destination().kind() != Address.Kind.LIST) {
            throw Refusal.precondition("a link can deliver as " + Text.printable(format.toString())
                    + " only to a list; name the one that the workers read");
        } else if (format != null) {
            format.validateFor(spec.destination().name());
        }
        if (countWithIt > MAX_LINKS) {
            throw Refusal.precondition("a vhost may have at most " + MAX_LINKS + " links");
        }
    }

    /** Refuses a link unless each of its ends is fit for it or can be made. */
    public static void validateEnds(Topology vhost, LinkSpec spec) {
        for (Address end : List.of(spec.source(), spec.destination())) {
            if (end.kind() == Address.Kind.EXCHANGE && !vhost.has(end)) {
                throw new Refusal(
                        Refusal.Kind.NOT_FOUND, "no " + vhost.current().describeExchange(end.name()));
            }
            if (end.kind() == Address.Kind.QUEUE && vhost.isStream(end.name())) {
                throw Refusal.precondition(
                        vhost.current().describeQueue(end.name()) + " is a stream; write topic:" + end.name());
            }
            if (end.kind() == Address.Kind.QUEUE
                    && !vhost.has(end)
                    && end.name().startsWith(Names.RESERVED_PREFIX)) {
                throw Names.reserved("queue", end.name());
            }
        }
        String misfit = spec.problemWithBodies();
        if (misfit != null) {
            throw Refusal.precondition(misfit);
        }
        ExchangeSpec source = exchangeAt(vhost, spec.source());
        String problem = source == null ? null : source.problemWith(spec.key(), Map.of());
        if (problem != null) {
            throw Refusal.precondition(problem);
        }
        ExchangeSpec destination = exchangeAt(vhost, spec.destination());
        if (destination != null && destination.internal()) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    "cannot link to internal "
                            + vhost.current()
                                    .describeExchange(spec.destination().name()));
        }
    }

    private static @Nullable ExchangeSpec exchangeAt(Topology vhost, Address end) {
        return end.kind() == Address.Kind.EXCHANGE ? vhost.exchange(end.name()) : null;
    }

    private static void validate(Address end) {
        int maxBytes = end.kind() == Address.Kind.LIST ? Keys.MAX_KEY_BYTES : Names.MAX_BYTES;
        if (end.name().isEmpty() || Text.encode(end.name()).length > maxBytes) {
            throw Refusal.precondition(
                    "the name of a link's " + end.kind().label() + " must have 1 to " + maxBytes + " bytes");
        }
        if (end.kind() == Address.Kind.CHANNEL || end.kind() == Address.Kind.GROUP) {
            throw Refusal.precondition("a link cannot end at " + end + "; name its topic");
        }
        if (end.kind() == Address.Kind.UNDELIVERABLE) {
            throw Refusal.precondition("a link cannot end at the undeliverable store; redrive its messages instead");
        }
        if (end.kind() == Address.Kind.QUEUE && end.name().startsWith(Names.LINK_QUEUE_PREFIX)) {
            throw Names.reserved("queue", end.name());
        }
    }
}
