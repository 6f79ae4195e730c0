package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.delay.Recall;
import dev.braidmq.engine.group.leases.PopLease;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Moment;
import dev.braidmq.engine.simulation.model.PopModel;
import dev.braidmq.engine.simulation.model.PopModel.Place;
import java.util.List;
import java.util.Set;

/** What {@link PopUse} does and sees. */
final class PopEvents {
    private PopEvents() {}

    record SentToPop(Place place, String key) implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.values().forEach(group -> group.add(place, key));
        }
    }

    record Leased(String group, List<Place> places, List<Integer> attempts, long popMillis, long invisibleMillis)
            implements Event {
        @Override
        public void applyTo(Model model) {
            long nowMillis = model.now.wallMillis();
            for (int i = 0; i < places.size(); i++) {
                PopLease lease = new PopLease(popMillis, nowMillis + invisibleMillis, attempts.get(i));
                model.popped.get(group).lease(places.get(i), lease, Set.copyOf(places.subList(0, i)), nowMillis);
            }
        }

        @Override
        public boolean isCompound() {
            return places.size() > 1;
        }
    }

    record FilteredOut(String group, Place place) implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.get(group).filterOut(place);
        }
    }

    record Buried(String group, Place place, int attempts) implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.get(group).bury(place, attempts, model.now.wallMillis());
        }

        @Override
        public boolean isCompound() {
            return true;
        }
    }

    record ReceiptUsed(String group, Place place, long popMillis, Pops.Outcome outcome, boolean isDead)
            implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.get(group).acknowledge(place, popMillis, outcome, isDead, model.now.wallMillis());
        }

        @Override
        public boolean isCompound() {
            return isDead;
        }
    }

    record InvisibilityChanged(String group, Place place, long popMillis, Long newMillis, long invisibleMillis)
            implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.get(group).change(place, popMillis, newMillis, invisibleMillis, model.now.wallMillis());
        }
    }

    record PulledInstead(String group, int partition, long from, long to) implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.get(group).pull(partition, from, to);
        }
    }

    record LeasesReset(String group, int partition, long offset) implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.get(group).reset(partition, offset);
        }
    }

    record NothingToPop(String group, long lag, long inFlight) implements Event {
        @Override
        public void applyTo(Model model) {
            model.popped.get(group).requireNothingFree(lag, inFlight, model.now.wallMillis());
        }
    }

    record LeasesFound(String group, PopModel.Image image) implements Event {
        @Override
        public void applyTo(Model model) {
            PopModel.Image expected = model.popped.get(group).image();
            require(expected.equals(image), "%s should have %s", group, expected);
        }
    }

    record SentForLater(int id, long delayMillis) implements Event {
        @Override
        public void applyTo(Model model) {
            model.recallable.put(id, model.now.plus(delayMillis));
        }
    }

    record Recalled(int id, Recall outcome) implements Event {
        @Override
        public void applyTo(Model model) {
            Moment due = model.recallable.get(id);
            if (outcome == Recall.RECALLED) {
                require(model.recallable.remove(id) != null, "message %d is not there to be recalled", id);
            } else {
                require(due == null || due.mayBeDue(model.now), "message %d should still wait", id);
            }
        }
    }

    /** Every timer has fired. */
    record CameLater(List<Integer> ids) implements Event {
        @Override
        public void applyTo(Model model) {
            require(
                    ids.equals(List.copyOf(model.recallable.keySet())),
                    "just %s should come",
                    model.recallable.keySet());
        }
    }
}
