package dev.braidmq.engine.policy;

import dev.braidmq.engine.delivery.Dispatchers;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyKeys;
import dev.braidmq.engine.value.Names;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.engine.vhost.VhostTable;
import java.util.List;

/**
 * The commands on policies, and the recording of their outcomes. The caller has checked that whoever asks may do so.
 */
public final class Policies {
    private final Recorder recorder;
    private final PolicyTable policies;
    private final VhostTable vhosts;
    private final Dispatchers dispatchers;

    public Policies(Recorder recorder, PolicyTable policies, VhostTable vhosts, Dispatchers dispatchers) {
        this.recorder = recorder;
        this.policies = policies;
        this.vhosts = vhosts;
        this.dispatchers = dispatchers;
    }

    public List<Policy> in(String vhost) {
        return policies.in(vhosts.require(vhost));
    }

    public Policy get(String vhost, String name) {
        Policy policy = policies.find(vhosts.require(vhost), name);
        if (policy == null) {
            throw Refusal.notFound("no policy '" + name + "' in vhost '" + vhost + "'");
        }
        return policy;
    }
    /** Stores a policy, and returns whether it is new. */
    public boolean set(String vhostName, Policy policy) {
        Vhost vhost = vhosts.require(vhostName);
        Names.require("policy", policy.name());
        PolicyKeys.validate(policy);
        boolean isNew = policies.find(vhost, policy.name()) == null;
        recorder.requireRunning();
        recorder.record(new PolicyChanges.PolicySet(policies, vhost, policy));
        applyTo(vhost);
        return isNew;
    }

    public void delete(String vhostName, String name) {
        Vhost vhost = vhosts.require(vhostName);
        get(vhostName, name);
        recorder.requireRunning();
        recorder.record(new PolicyChanges.PolicyDeleted(policies, vhost, name));
        applyTo(vhost);
    }
    /** Records the settings of a new destination, in the batch that made it. */
    public void applyTo(Destination made) {
        policies.outcomes(made.vhost(), List.of(made)).forEach(recorder::record);
    }
    /**
     * Brings the settings of all of a vhost's destinations up to date. That may take several batches, so each start
     * does it again and finishes what a crash has cut short.
     */
    public void applyTo(Vhost vhost) {
        for (PolicyChanges.SettingsGiven outcome : policies.outcomes(vhost, vhost.all(Destination.class))) {
            recorder.boundary();
            recorder.record(outcome);
            for (Destination receiver : outcome.receivers()) {
                if (receiver instanceof Mailbox mailbox) {
                    dispatchers.review(mailbox);
                }
            }
        }
    }
}
