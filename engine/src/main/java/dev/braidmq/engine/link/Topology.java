package dev.braidmq.engine.link;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.routing.Exchange;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Vhost;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A vhost's exchanges, queues and topics, as far as checking a link needs to know them. An import extends it by what it
 * plans.
 */
public class Topology {
    private final Vhost current;

    public Topology(Vhost current) {
        this.current = current;
    }

    public Vhost current() {
        return current;
    }

    public @Nullable ExchangeSpec exchange(String name) {
        Exchange existing = Exchange.in(current, name);
        return existing == null ? null : existing.spec();
    }
    /** A list needs no making, so it is always there. */
    public boolean has(Address address) {
        return address.kind() == Address.Kind.LIST || current.find(address) != null;
    }
    /** Whether a stream keeps a queue from having its name. */
    public boolean isStream(String name) {
        return Mailbox.in(current, name) instanceof Topic topic && !topic.isMadeOnFirstUse();
    }

    public List<Address> boundTo(String exchange) {
        Exchange existing = Exchange.in(current, exchange);
        return existing == null
                ? List.of()
                : existing.bindings().stream()
                        .map(binding -> binding.destination().address())
                        .toList();
    }

    public @Nullable String alternateOf(String exchange) {
        Exchange existing = Exchange.in(current, exchange);
        return existing == null ? null : existing.alternate();
    }
}
