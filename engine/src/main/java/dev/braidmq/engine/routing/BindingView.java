package dev.braidmq.engine.routing;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.value.Roster;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Destination;
import java.util.List;
import java.util.Map;

/** A binding. Its source is empty for the one that the default exchange has to each queue. */
public record BindingView(
        String vhost,
        String source,
        Exchanges.Target target,
        String destination,
        String key,
        Map<String, Value> arguments) {

    /** Lists bindings, each named by its source. */
    public static Roster<BindingView> roster(List<Binding> all) {
        return Roster.of(
                all,
                binding -> binding.source().vhost().name(),
                binding -> binding.source().name(),
                binding -> binding.source().has(binding) ? of(binding) : null);
    }
    /** Describes the binding that the default exchange behaves as if it had. */
    public static BindingView ofDefault(Mailbox to) {
        return new BindingView(to.vhost().name(), "", targetOf(to), to.name(), to.name(), Map.of());
    }

    private static BindingView of(Binding binding) {
        Destination to = binding.destination();
        return new BindingView(
                to.vhost().name(),
                binding.source().name(),
                targetOf(to),
                to.name(),
                binding.key(),
                binding.arguments());
    }

    private static Exchanges.Target targetOf(Destination to) {
        return Exchanges.Target.valueOf(to.kind().name());
    }
}
