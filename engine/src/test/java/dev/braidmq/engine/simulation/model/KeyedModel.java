package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.rig.KeyedMessage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** A queue or topic with keys: which publishes it should store, and the backlogs that those join. */
public final class KeyedModel {
    private final KeyedPlan plan;
    private final Map<String, KeyedBacklog> backlogs = new LinkedHashMap<>();

    /** When the window of each identity ends. */
    private final Map<Integer, Moment> remembered = new HashMap<>();

    /** The same for those that the broker is free to remember or not, such as the ones from before a policy. */
    private final Map<Integer, Moment> doubtful = new HashMap<>();

    private KeyedRules rules = KeyedRules.NONE;

    KeyedModel(KeyedPlan plan) {
        this.plan = plan;
        plan.outlets().forEach(name -> backlogs.put(name, new KeyedBacklog(name, plan)));
    }

    public KeyedBacklog backlog(String outlet) {
        return backlogs.get(outlet);
    }

    public Iterable<KeyedBacklog> backlogs() {
        return backlogs.values();
    }

    public void govern(KeyedRules next) {
        if (!Objects.equals(next.window(), rules.window())) {
            doubtWindow();
        }
        rules = next;
        backlogs.values().forEach(backlog -> backlog.govern(next));
    }

    /** Checks that a publish was stored unless it is a repeat, and then that it was not. */
    public void offer(KeyedMessage message, boolean stored, Moment now) {
        int identity = message.identity();
        boolean watches = identity != KeyedMessage.NONE && rules.window() != null;
        Moment end = watches ? remembered.get(identity) : null;
        KeyedBacklog unique =
                identity != KeyedMessage.NONE && plan.kind() == KeyedPlan.Kind.UNIQUE ? backlog(plan.name()) : null;
        if (!stored) {
            require(
                    isOpen(end, now)
                            || (watches && isOpen(doubtful.get(identity), now))
                            || (unique != null && unique.mayHold(identity)),
                    "%s drops %s, which is no repeat under %s",
                    plan,
                    message,
                    rules);
            if (unique != null) {
                unique.turnAway(message);
            }
            return;
        }
        require(end == null || end.mayBeDue(now), "%s stores %s again, whose window ends at %s", plan, message, end);
        require(unique == null || !unique.holds(identity, now), "%s stores %s, which it still holds", plan, message);
        if (watches) {
            doubtful.remove(identity);
            remembered.put(identity, now.plus(rules.window().millis()));
        } else {
            mayRemember(message, now);
        }
        backlogs.values().forEach(backlog -> backlog.add(message, now));
    }

    public void mayRemember(KeyedMessage message, Moment now) {
        doubtful.put(message.identity(), now.plus(KeyedRules.Window.MAX_MILLIS));
    }

    /** Nothing says what a new window does with the identities of the old one. */
    public void doubtWindow() {
        remembered.forEach((identity, end) -> doubtful.put(identity, end.plus(KeyedRules.Window.MAX_MILLIS)));
        remembered.clear();
    }

    /** One that is made again under the name begins with nothing. */
    public void delete(Moment now) {
        remembered.clear();
        doubtful.clear();
        backlogs.values().forEach(backlog -> backlog.drop(true, now));
    }

    private static boolean isOpen(Moment end, Moment now) {
        return end != null && !end.isDue(now);
    }
}
