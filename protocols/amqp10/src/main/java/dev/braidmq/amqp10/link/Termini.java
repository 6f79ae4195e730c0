package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Condition;
import dev.braidmq.amqp10.frames.ProtocolError;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.DeleteOnClose;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.jspecify.annotations.Nullable;

/** The sources and targets of the broker's attach. Those that are the client's own are echoed without their maps. */
final class Termini {
    static final Symbol TEMPORARY_QUEUE = Symbol.valueOf("temporary-queue");
    static final Symbol VOLATILE_QUEUE = Symbol.valueOf("rabbitmq:volatile-queue");

    private static final Symbol MOVE = Symbol.valueOf("move");
    private static final Symbol COPY = Symbol.valueOf("copy");
    private static final List<Symbol> OUTCOMES = List.of(
            Accepted.DESCRIPTOR_SYMBOL,
            Rejected.DESCRIPTOR_SYMBOL,
            Released.DESCRIPTOR_SYMBOL,
            Modified.DESCRIPTOR_SYMBOL);

    private Termini() {}

    static List<Symbol> listOf(Symbol @Nullable [] symbols) {
        return symbols == null ? List.of() : Arrays.asList(symbols);
    }

    static void requireKnownOutcomes(@Nullable Source source) {
        if (source != null
                && !listOf(source.getOutcomes()).stream().allMatch(each -> each != null && OUTCOMES.contains(each))) {
            throw ProtocolError.ofLink(
                    Condition.NOT_IMPLEMENTED, "Outcomes not supported: " + listOf(source.getOutcomes()));
        }
    }

    /** Whether a source asks that messages stay in their queue. A durable subscriber asks for copies too, but never expires. */
    static boolean browses(Source source) {
        return COPY.equals(source.getDistributionMode()) && source.getExpiryPolicy() != TerminusExpiryPolicy.NEVER;
    }

    static @Nullable Source echo(@Nullable Source source) {
        if (source == null) {
            return null;
        }
        Source echo = source.copy().setFilter(null).setDynamicNodeProperties(null);
        return source.getDefaultOutcome() instanceof Modified modified
                ? echo.setDefaultOutcome(new Modified(modified.isDeliveryFailed(), modified.isUndeliverableHere()))
                : source.getDefaultOutcome() instanceof Rejected ? echo.setDefaultOutcome(new Rejected()) : echo;
    }

    static @Nullable Target echo(@Nullable Target target) {
        return target == null ? null : target.copy().setDynamicNodeProperties(null);
    }

    /** Returns a source with the outcomes that its consumer may give, and the one that it is taken to give by leaving. */
    static Source withOutcomes(Source source, Source asked) {
        List<Symbol> outcomes = asked.getOutcomes() == null ? OUTCOMES : listOf(asked.getOutcomes());
        return source.setDefaultOutcome(Released.getInstance()).setOutcomes(outcomes.toArray(Symbol[]::new));
    }

    static Source dynamicSource(String queue, Symbol capability) {
        return new Source()
                .setAddress(Route.addressOf(queue))
                .setExpiryPolicy(TerminusExpiryPolicy.LINK_DETACH)
                .setDynamic(true)
                .setDynamicNodeProperties(dynamicProperties())
                .setDistributionMode(MOVE)
                .setCapabilities(capability);
    }

    static Target dynamicTarget(String queue) {
        return new Target()
                .setAddress(Route.addressOf(queue))
                .setExpiryPolicy(TerminusExpiryPolicy.LINK_DETACH)
                .setDynamic(true)
                .setDynamicNodeProperties(dynamicProperties())
                .setCapabilities(TEMPORARY_QUEUE);
    }

    private static Map<Symbol, Object> dynamicProperties() {
        return Map.of(
                Symbol.valueOf("lifetime-policy"),
                new UnknownDescribedType(DeleteOnClose.DESCRIPTOR_SYMBOL, List.of()),
                Symbol.valueOf("supported-dist-modes"),
                new Symbol[] {MOVE});
    }
}
