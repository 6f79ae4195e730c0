package dev.braidmq.engine.format1;

import dev.braidmq.engine.access.UserChanges;
import dev.braidmq.engine.policy.PolicyChanges;
import dev.braidmq.engine.queue.QueueTable;
import dev.braidmq.engine.routing.ExchangeChanges;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.settings.QueueType;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.topic.TopicChanges;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.NewerRecordException;
import java.util.List;
import java.util.function.Predicate;

/**
 * Applies format 1's records, by translating them into current ones. Each passes through here, whether it comes from a
 * checkpoint, the log or another node. A type whose layout or meaning changes gets a case.
 */
public final class Format1Records {
    private static final int LAST_TYPE = 104;

    private final BrokerState state;

    public Format1Records(BrokerState state) {
        this.state = state;
    }

    public void apply(int type, FieldReader fields) {
        Change change = translate(type, fields);
        change.apply();
        // Format 1 did not record the outcome of policies, but worked it out as it applied these.
        if (change instanceof PolicyChanges.PolicySet set) {
            weighPolicies(set.vhost(), set.policy().name(), set.policy().pattern()::matches);
        } else if (change instanceof PolicyChanges.PolicyDeleted deleted) {
            weighPolicies(deleted.vhost(), deleted.name(), name -> false);
        } else if (change instanceof QueueTable.Declared queue) {
            weighPolicies(queue.id());
        } else if (change instanceof TopicChanges.Declared stream) {
            weighPolicies(stream.id());
        } else if (change instanceof TopicChanges.MadeOnFirstUse topic) {
            weighPolicies(topic.id());
        } else if (change instanceof ExchangeChanges.Declared exchange) {
            weighPolicies(exchange.id());
        }
    }

    private Change translate(int type, FieldReader fields) {
        if (type > LAST_TYPE) {
            throw new NewerRecordException("a record of type " + type);
        }
        // Patterns keep Java's meaning until the upgrade ends, as what follows them was decided under it.
        int current = switch (type) {
            case 14 -> UserChanges.Granted.JAVA_TYPE;
            case 25 -> PolicyChanges.PolicySet.JAVA_TYPE;
            default -> type;
        };
        Change change = state.types().read(current, fields);
        // One type declared both queues and streams.
        return change instanceof QueueTable.Declared queue && queue.spec().type() == QueueType.STREAM
                ? state.topics().declarationOf(queue.id(), queue.vhost(), queue.name(), queue.spec())
                : change;
    }

    /** A change to a policy bears only on what it was in force on, and on what it now matches. */
    private void weighPolicies(Vhost vhost, String policy, Predicate<String> matches) {
        weighPolicies(
                vhost,
                vhost.all(Destination.class).stream()
                        .filter(one -> policy.equals(one.effective().policy()) || matches.test(one.name()))
                        .toList());
    }

    private void weighPolicies(long madeId) {
        Destination made = state.destinations().require(madeId, Destination.class);
        weighPolicies(made.vhost(), List.of(made));
    }

    private void weighPolicies(Vhost vhost, List<Destination> destinations) {
        state.policies().outcomes(vhost, destinations).forEach(Change::apply);
    }
}
