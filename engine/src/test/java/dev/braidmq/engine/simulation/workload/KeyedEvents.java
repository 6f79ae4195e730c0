package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.rig.KeyedMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.KeyedBacklog;
import dev.braidmq.engine.simulation.model.KeyedPlan;
import dev.braidmq.engine.simulation.model.KeyedRules;
import dev.braidmq.engine.simulation.model.Model;
import java.util.List;

/** What {@link KeyedUse} does and sees. */
final class KeyedEvents {
    private KeyedEvents() {}

    /** A queue, or a topic's channel. */
    record Outlet(KeyedPlan plan, String name) {
        KeyedBacklog in(Model model) {
            return model.keyed(plan).backlog(name);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** These rules are in force from now on. */
    record Governed(KeyedPlan plan, KeyedRules rules) implements Event.Elusive {
        @Override
        public void applyTo(Model model) {
            model.keyed(plan).govern(rules);
        }

        @Override
        public void mayHaveHappened(Model model) {
            applyTo(model);
        }
    }

    /** A publish reached some queues and topics, and some of those stored it. */
    record Offered(KeyedMessage message, List<KeyedPlan> reached, List<KeyedPlan> stored) implements Event.Elusive {
        @Override
        public void applyTo(Model model) {
            reached.forEach(plan -> model.keyed(plan).offer(message, stored.contains(plan), model.now));
        }

        @Override
        public void mayHaveHappened(Model model) {
            stored.forEach(plan -> model.keyed(plan).mayRemember(message, model.now));
        }
    }

    record HandedOut(Outlet outlet, int id, boolean autoAck, boolean strained) implements Event.Elusive {
        @Override
        public void applyTo(Model model) {
            outlet.in(model).deliver(id, strained, model.now);
            if (autoAck) {
                outlet.in(model).finish(id, false);
            }
        }

        @Override
        public void mayHaveHappened(Model model) {
            outlet.in(model).mayHaveDelivered(id);
        }
    }

    record Done(Outlet outlet, int id, boolean rejected) implements Event {
        @Override
        public void applyTo(Model model) {
            outlet.in(model).finish(id, rejected);
        }
    }

    record CameBack(Outlet outlet, List<Integer> ids, boolean failed, long delayMillis) implements Event.Elusive {
        @Override
        public void applyTo(Model model) {
            ids.forEach(id -> outlet.in(model).takeBack(id, failed, delayMillis, model.now));
        }

        @Override
        public void mayHaveHappened(Model model) {
            ids.forEach(id -> outlet.in(model).mayHaveTakenBack(id, failed, delayMillis, model.now));
        }
    }

    record Buried(Outlet outlet, int id, boolean rejected) implements Event {
        @Override
        public void applyTo(Model model) {
            outlet.in(model).bury(id, rejected, model.now);
        }
    }

    record GotNothing(Outlet outlet) implements Event {
        @Override
        public void applyTo(Model model) {
            outlet.in(model).requireNothingFree(model.now);
        }
    }

    /** A queue was purged, or a channel emptied, which also takes what its consumers hold. */
    record Cleared(Outlet outlet) implements Event {
        @Override
        public void applyTo(Model model) {
            outlet.in(model).drop(outlet.plan.isTopic(), model.now);
        }
    }

    record Removed(KeyedPlan plan) implements Event.Elusive {
        @Override
        public void applyTo(Model model) {
            model.keyed(plan).delete(model.now);
        }

        @Override
        public void mayHaveHappened(Model model) {
            model.keyed(plan).doubtWindow();
        }
    }

    record Rested(Outlet outlet, boolean hasCredit) implements Event {
        @Override
        public void applyTo(Model model) {
            outlet.in(model).requireAtRest(hasCredit, model.now);
        }
    }

    record Drained(KeyedPlan plan) implements Event {
        @Override
        public void applyTo(Model model) {
            model.keyed(plan).backlogs().forEach(KeyedBacklog::requireEmpty);
        }
    }
}
