package dev.braidmq.engine.session;

import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.link.LinkRunners;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.undeliverable.Undeliverables;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostChanges;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Deletes vhosts. A small one goes in one record. A large one is closed, which is all that clients can tell, and is then
 * emptied over some turns.
 */
public final class VhostDeletions {
    /** Exchanges come last, when their bindings have gone with the other ends. */
    private static final List<Address.Kind> KINDS =
            List.of(Address.Kind.QUEUE, Address.Kind.TOPIC, Address.Kind.EXCHANGE);

    private final Recorder recorder;
    private final Scheduler scheduler;
    private final DestinationTable destinations;
    private final VhostTable vhosts;
    private final Sessions sessions;
    private final Dispatchers dispatchers;
    private final LinkRunners links;
    private final Undeliverables undeliverables;
    private final int maxAtOnce;
    private final Map<String, Emptying> byName = new HashMap<>();

    /** A vhost with no more exchanges, queues and topics than {@code maxAtOnce} goes in one record. */
    public VhostDeletions(
            Recorder recorder,
            Scheduler scheduler,
            DestinationTable destinations,
            Sessions sessions,
            Dispatchers dispatchers,
            LinkRunners links,
            Undeliverables undeliverables,
            int maxAtOnce) {
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.destinations = destinations;
        this.vhosts = destinations.vhosts();
        this.sessions = sessions;
        this.dispatchers = dispatchers;
        this.links = links;
        this.undeliverables = undeliverables;
        this.maxAtOnce = maxAtOnce;
    }

    /** Finishes at a start, before any client is served, the deletions that were cut short. */
    public void resume() {
        vhosts.all().stream().filter(Vhost::isDeleted).forEach(this::deleteAtOnce);
    }

    void delete(Vhost vhost) {
        if (KINDS.stream().mapToInt(vhost::count).sum() <= maxAtOnce) {
            deleteAtOnce(vhost);
            return;
        }
        recorder.record(new VhostChanges.Closed(vhosts, vhost));
        sessions.reviewAccess();
        links.closeDeleted();
        Emptying emptying = new Emptying(vhost);
        byName.put(vhost.name(), emptying);
        emptying.postpone();
    }

    /** Completes once no closed vhost has a name. */
    CompletableFuture<Void> whenGone(String name) {
        Emptying emptying = byName.get(name);
        return emptying == null ? CompletableFuture.allOf() : emptying.gone.copy();
    }

    /** Deletes what is left of a closed vhost without a pause, since its name is needed. */
    void finish(String name) {
        Emptying emptying = byName.remove(name);
        if (emptying != null) {
            deleteAtOnce(emptying.vhost);
            emptying.left.clear();
            emptying.wake();
        }
    }

    private void deleteAtOnce(Vhost vhost) {
        List<Mailbox> mailboxes = vhost.all(Mailbox.class);
        recorder.record(new VhostChanges.Deleted(vhosts, vhost));
        sessions.reviewAccess();
        links.closeDeleted();
        mailboxes.forEach(dispatchers::close);
        undeliverables.reviewAll();
    }

    private final class Emptying extends Task {
        final Vhost vhost;
        final CompletableFuture<Void> gone = new CompletableFuture<>();
        final ArrayDeque<Destination> left = new ArrayDeque<>();

        Emptying(Vhost vhost) {
            super(scheduler);
            this.vhost = vhost;
            KINDS.forEach(kind -> left.addAll(vhost.all(kind, Destination.class)));
        }

        @Override
        protected void run() {
            if (!beginStep()) {
                return;
            }
            for (Slice slice = newSlice(); !left.isEmpty() && !slice.isOver(); slice.spend(Slice.DECISION)) {
                deleteOne(left.remove());
            }
            if (!left.isEmpty()) {
                postpone();
                return;
            }
            if (byName.remove(vhost.name(), this)) {
                deleteAtOnce(vhost);
            }
            gone.complete(null);
        }

        private void deleteOne(Destination destination) {
            if (destination.isDeleted()) {
                return;
            }
            List<Mailbox> channels = destination instanceof Topic topic
                    ? List.copyOf(topic.channels().all())
                    : List.of();
            recorder.record(destinations.deletionOf(destination));
            if (destination instanceof Mailbox mailbox) {
                dispatchers.close(mailbox);
            }
            channels.forEach(dispatchers::close);
        }
    }
}
