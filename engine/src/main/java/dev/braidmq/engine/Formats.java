package dev.braidmq.engine;

import dev.braidmq.engine.format1.Format1Patterns;
import dev.braidmq.engine.format1.Format1Records;
import dev.braidmq.engine.format1.Format1Upgrade;
import dev.braidmq.engine.message.Text;
import dev.braidmq.store.StateMachine;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FileHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies stored records of every format to the state. It alone knows the packages that read the older formats. */
final class Formats implements StateMachine {
    private record Listeners(Administration administration, Runnable onUpgraded) {}

    private final State state;
    private @Nullable Listeners listeners;

    Formats(State state) {
        this.state = state;
    }

    @Override
    public void apply(int format, int type, FieldReader fields) {
        if (format < FileHeader.VERSION) {
            Format1Records.translate(type, fields, state::apply);
            state.upgradeFromFormat = format;
        } else {
            int from = state.upgradeFromFormat;
            state.apply(type, fields);
            if (from != 0 && state.upgradeFromFormat == 0) {
                announceUpgrade();
            }
        }
    }

    @Override
    public List<Change> snapshot() {
        return Snapshot.of(state);
    }

    /** Has an upgrade announced from now on. One that recovery replayed has been announced before. */
    void listen(Administration administration, Runnable onUpgraded) {
        listeners = new Listeners(administration, onUpgraded);
    }

    /** Records the end of an upgrade, if one is pending. Only an engine that has begun an epoch may. */
    void finishUpgrade(Core core) {
        if (state.upgradeFromFormat != 0) {
            state.vhosts.values().forEach(vhost -> readPatternsAsPcre(core, vhost));
            core.record(new UpgradeChanges.Finished());
            announceUpgrade();
        }
    }

    /** What PCRE cannot read keeps its meaning, so that nobody gains or loses a right or a limit by that. */
    private static void readPatternsAsPcre(Core core, Vhost vhost) {
        List<Change> changes = new ArrayList<>();
        vhost.permissions.forEach((user, granted) -> Format1Patterns.inPcre(granted)
                .ifPresent(now -> changes.add(new AccessChanges.Granted(vhost, user, now))));
        vhost.policies
                .values()
                .forEach(policy -> Format1Patterns.inPcre(policy)
                        .ifPresent(now -> changes.add(new TopologyChanges.PolicySet(vhost, now))));
        for (Change change : changes) {
            core.beginCommand();
            core.record(change);
        }
    }

    /** Says what means something else, or nothing, from the upgrade on. Each line is safe to print. */
    List<String> upgradeWarnings() {
        List<String> warnings = new ArrayList<>();
        for (Vhost vhost : state.vhosts.values()) {
            warnings.addAll(
                    Format1Patterns.warnings(vhost.name, vhost.permissions, vhost.policies.values(), namesIn(vhost)));
            for (Policy policy : vhost.policies.values()) {
                String subject = "policy '" + policy.name() + "' in vhost '" + vhost.name + "'";
                warnIfInvalid(subject, () -> Setting.validate(policy.definition()), warnings);
            }
            Stream.<Mailbox>concat(vhost.queues.values().stream(), vhost.topics.values().stream())
                    .forEach(mailbox -> warnIfInvalid(
                            mailbox.describe(), () -> Setting.validate(mailbox.spec, mailbox.describe()), warnings));
        }
        return warnings.stream().map(Text::printable).toList();
    }

    /** An older format stored any value for a setting that it did not know. */
    private static void warnIfInvalid(String subject, Runnable validation, List<String> warnings) {
        try {
            ImportPlan.check(subject, validation);
        } catch (Refusal invalid) {
            warnings.add("A stored value has no effect, and would be refused if it were new: " + invalid.text());
        }
    }

    private static List<String> namesIn(Vhost vhost) {
        return vhost.destinations().stream()
                .filter(destination -> !(destination instanceof Channel))
                .map(destination -> destination.name)
                .distinct()
                .sorted()
                .toList();
    }

    private void announceUpgrade() {
        if (listeners != null) {
            Format1Upgrade.report(listeners.administration, upgradeWarnings());
            listeners.onUpgraded.run();
        }
    }
}
