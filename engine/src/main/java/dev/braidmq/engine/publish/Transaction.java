package dev.braidmq.engine.publish;

import dev.braidmq.engine.delivery.Lease;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.routing.Enqueuer;
import dev.braidmq.engine.routing.Routes;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.List;

/**
 * Publishes and verdicts that take effect together, in one batch. Each message is routed and logged as it comes, and
 * pinned; the commit only adds the small records that make the messages visible.
 */
public final class Transaction {

    private static final int MESSAGE_COST_BYTES = 256;
    private static final int ROUTE_COST_BYTES = 32;

    /** Hears, during a commit, of a message that no binding matched. */
    public interface Returns {
        void unrouted(Message message);
    }

    private record Staged(Message message, Entry entry, Routes routes) {
        /** Pinning does not follow links, so the parts of a large body are pinned one by one. */
        List<BlobRef> blobs() {
            List<BlobRef> blobs = new ArrayList<>(entry.hasLinks() ? message.parts() : List.of());
            blobs.add(entry.blob());
            return blobs;
        }
    }

    private record Judged(List<Lease> leases, Verdict verdict) {}

    private final Publisher publisher;
    private final PublishServices services;
    private final Leases leases;
    private List<Staged> staged = new ArrayList<>();
    private List<Judged> judged = new ArrayList<>();
    private long stagedBytes;
    private long unroutableCount;

    Transaction(Publisher publisher, Leases leases) {
        this.publisher = publisher;
        this.services = publisher.services;
        this.leases = leases;
    }

    /** Stages a message. If it is mandatory and goes nowhere, the commit returns it. */
    public void publish(Message message, boolean mandatory) {
        services.recorder().beginCommand();
        Routes routes = publisher.route(message);
        if (routes.size() == 0 && !mandatory) {
            unroutableCount++;
            return;
        }
        long cost = costOf(message.envelope())
                + (long) ROUTE_COST_BYTES * (routes.size() + message.parts().size());
        if (!publisher.staged.tryAdd(cost)) {
            throw Refusal.precondition("transaction too large: the uncommitted messages of a connection may take "
                    + publisher.staged.limit() + " bytes without their bodies; commit more often");
        }

        stagedBytes += cost;
        Entry entry = services.blobs().append(message);
        Staged added = new Staged(message.loggedAs(entry).detached(), entry, routes);
        added.blobs().forEach(services.bodies()::pin);
        staged.add(added);
    }

    /** Notes a verdict, as {@link Leases#settle} would pass it. */
    public void settle(long tag, boolean andEarlier, Verdict verdict) {
        List<Lease> taken = leases.take(tag, andEarlier);
        if (!taken.isEmpty()) {
            judged.add(new Judged(taken, verdict));
        }
    }

    /** Returns how many publishes await the commit. */
    public long messageCount() {
        return staged.size() + unroutableCount;
    }

    /** Returns how many deliveries have a verdict that awaits the commit. */
    public long verdictCount() {
        return judged.stream().mapToLong(one -> one.leases.size()).sum();
    }

    /** Commits, and returns false if a queue turned a message away. Everything else has then still happened. */
    public boolean commit(Returns returns) {
        services.recorder().beginCommand();
        boolean allTaken = true;
        for (Staged one : staged) {
            if (one.routes.size() == 0) {
                unroutableCount++;
                returns.unrouted(one.message);
            } else {
                allTaken &= services.enqueuer().send(one.message, one.entry, one.routes) == Enqueuer.Result.TAKEN;
                one.routes.mailboxes().forEach(publisher.admission::publishedTo);
            }
        }
        publisher.traffic.countUnroutable(unroutableCount);
        judged.forEach(one -> leases.pass(one.leases, one.verdict));
        clear();
        services.scheduler().run();
        return allTaken;
    }

    /** Forgets the publishes, and leaves the deliveries unacknowledged. Call it before dropping a transaction. */
    public void rollback() {
        leases.restore(judged.stream().flatMap(one -> one.leases.stream()).toList());
        clear();
    }

    private void clear() {
        staged.forEach(one -> services.bodies().unpin(one.blobs()));
        staged = new ArrayList<>();
        judged = new ArrayList<>();
        publisher.staged.add(-stagedBytes);
        stagedBytes = 0;
        unroutableCount = 0;
    }

    private static long costOf(Envelope envelope) {
        long cost = MESSAGE_COST_BYTES + (long) envelope.properties().remaining();
        for (List<String> keys : List.of(envelope.copyKeys(), envelope.blindKeys())) {
            cost += keys.stream()
                    .mapToLong(key -> 2L * ROUTE_COST_BYTES + key.length())
                    .sum();
        }
        return cost + envelope.routingKey().length();
    }
}
