package dev.braidmq.engine.format1;

import dev.braidmq.engine.access.UserChanges;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.policy.PolicyChanges;
import dev.braidmq.engine.queue.DeadLetterHandler;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.Setting;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.Store;
import dev.braidmq.store.format.FileHeader;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What it takes to finish upgrading a state that came from format 1, and what an operator is told of it. */
public final class Format1Upgrade {

    private static final Logger LOG = LoggerFactory.getLogger(Format1Upgrade.class);

    private final BrokerState state;

    public Format1Upgrade(BrokerState state) {
        this.state = state;
    }

    /**
     * Sends on the rejections that format 1 stopped with. It comes before each epoch, as one may not have been readable
     * before.
     */
    public void takeOverRejections(Recorder recorder, Store store, DeadLetterHandler deadLetters) {
        for (Queue queue : state.destinations().all(Queue.class)) {
            List.copyOf(queue.cursors())
                    .forEach(cursor -> Format1Rejections.takeOver(cursor, recorder, store, deadLetters));
        }
    }
    /**
     * Records patterns anew as PCRE. What that cannot read keeps its meaning, so that nobody gains or loses a right or
     * a limit.
     */
    public void readPatternsAsPcre(Recorder recorder) {
        List<Change> changes = new ArrayList<>();
        for (Vhost vhost : state.vhosts().all()) {
            state.users()
                    .permissions(vhost)
                    .forEach((user, granted) -> Format1Patterns.inPcre(granted)
                            .ifPresent(now -> changes.add(new UserChanges.Granted(state.users(), vhost, user, now))));
            state.policies()
                    .in(vhost, Policy.Kind.REGULAR)
                    .forEach(policy -> Format1Patterns.inPcre(policy)
                            .ifPresent(now -> changes.add(new PolicyChanges.PolicySet(state.policies(), vhost, now))));
        }
        for (Change change : changes) {
            recorder.beginCommand();
            recorder.record(change);
        }
    }
    /** Says what means something else, or nothing, from the upgrade on. Each line is safe to print. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        for (Vhost vhost : state.vhosts().all()) {
            List<Policy> policies = state.policies().in(vhost, Policy.Kind.REGULAR);
            List<Destination> named = vhost.all(Destination.class).stream()
                    .filter(Destination::isNamed)
                    .toList();
            List<String> names =
                    named.stream().map(Destination::name).distinct().sorted().toList();
            warnings.addAll(Format1Patterns.warnings(vhost.name(), state.users().permissions(vhost), policies, names));
            for (Policy policy : policies) {
                String subject = "policy '" + policy.name() + "' in vhost '" + vhost.name() + "'";
                warnIfInvalid(subject, () -> Setting.validate(policy.definition()), warnings);
            }
            for (Destination one : named) {
                if (one instanceof Mailbox mailbox) {
                    warnIfInvalid(
                            mailbox.describe(), () -> Setting.validate(mailbox.spec(), mailbox.describe()), warnings);
                }
            }
        }
        return warnings.stream().map(Text::printable).toList();
    }
    /**
     * Runs once on each node, on the engine thread, when the last record of format 1 has been applied and no client has
     * changed anything yet. It only reads, since a follower runs it too.
     */
    public void report() {
        LOG.info(
                "Upgraded the data from format 1 to format {} (vhosts: {}, users: {}); earlier releases cannot open it",
                FileHeader.VERSION,
                state.vhosts().all().size(),
                state.users().all().size());
        warnings().forEach(warning -> LOG.warn("{}", warning));
    }

    /** Format 1 stored any value for a setting that it did not know. */
    private static void warnIfInvalid(String subject, Runnable validation, List<String> warnings) {
        try {
            Refusal.naming(subject, validation);
        } catch (Refusal invalid) {
            warnings.add("A stored value has no effect, and would be refused if it were new: " + invalid.text());
        }
    }
}
