package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.publish.Transaction;
import dev.braidmq.engine.simulation.model.Violation;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Some consumers, the deliveries that they hold, and a transaction over those. */
final class Channel {
    final int number;
    final Leases leases;
    final Transaction transaction;
    final List<Subscription> subscriptions = new ArrayList<>();

    /** The tags on which no verdict has been given. */
    final TreeSet<Long> held = new TreeSet<>();

    /** The verdicts that the transaction will pass. */
    final List<Consuming.Settled> judged = new ArrayList<>();

    Channel(Client client) {
        this.number = client.world.nextNumber();
        this.leases = client.session.consumers().open((tag, timeoutMillis) -> {
            throw new Violation("a lease timed out, though there is no timeout");
        });
        this.transaction = client.session.publisher().openTransaction(leases);
    }

    /** Takes a tag, and perhaps all before it, out of those held. */
    Consuming.Settled judge(long tag, boolean andEarlier, Verdict verdict) {
        List<Long> tags = andEarlier ? List.copyOf(held.headSet(tag, true)) : List.of(tag);
        tags.forEach(held::remove);
        return new Consuming.Settled(number, tags, verdict);
    }
}
