package dev.braidmq.engine.link;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.access.UserTable;
import dev.braidmq.engine.delivery.Consumers;
import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.keyspace.KeyspaceManager;
import dev.braidmq.engine.routing.Binding;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.vhost.DeclarationListener;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Runs every link, and keeps bindings from closing a cycle through one. */
public final class LinkRunners implements DeclarationListener, Exchanges.BindingCheck {
    /**
     * What all links work with.
     *
     * @param consumers opens a set of consumers that has the given rights
     */
    public record Services(
            Scheduler scheduler,
            UserTable users,
            Function<Rights, Consumers> consumers,
            Dispatchers dispatchers,
            KeyspaceManager keyspace,
            LinkInlets inlets,
            LinkSender.Services sending) {}

    private final LinkTable table;
    private final Services services;

    /** By the link's id. */
    private final Map<Long, LinkRunner> runners = new LinkedHashMap<>();

    public LinkRunners(LinkTable table, Services services) {
        this.table = table;
        this.services = services;
    }

    /** Has a vhost's links open their inlets and look at their ends. */
    public void reviewAll(Vhost vhost) {
        table.in(vhost).forEach(this::review);
    }
    /** Stops the links that have gone with their vhost. */
    public void closeDeleted() {
        List.copyOf(runners.values()).stream()
                .map(LinkRunner::link)
                .filter(link -> !table.has(link))
                .forEach(this::close);
    }

    public LinkStatus status(Link link) {
        return runnerOf(link).status();
    }
    /** A link opens its inlet at once, so that it misses nothing. */
    @Override
    public void declared(Destination destination) {
        table.at(destination.vhost(), destination.address()).forEach(this::review);
    }

    @Override
    public void requireAllowed(Binding binding) {
        Cycles.in(binding.source().vhost(), table)
                .requireNoneByBinding(
                        binding.source().address(), binding.destination().address());
    }

    void review(Link link) {
        services.inlets.open(link);
        runnerOf(link).review(link);
    }
    /** Stops a link that has been removed, and returns how many messages went with its inlet. */
    long remove(Link link) {
        close(link);
        return services.inlets.delete(link);
    }

    private void close(Link link) {
        LinkRunner runner = runners.remove(link.id());
        if (runner != null) {
            runner.close();
        }
    }

    private LinkRunner runnerOf(Link link) {
        return runners.computeIfAbsent(link.id(), absent -> new LinkRunner(services, link));
    }
}
