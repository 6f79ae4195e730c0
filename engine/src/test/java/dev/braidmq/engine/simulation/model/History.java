package dev.braidmq.engine.simulation.model;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The events of a run, in the order of the log, with the model that they add up to.
 *
 * <p>A crash may forget the newest events, but no others: what survives must be a prefix that holds all that was
 * promised. One event is one command, so a command that survives in part matches no prefix.
 */
public final class History {
    public record Timed(Event event, Moment at) {
        void applyTo(Model model) {
            model.now = at;
            try {
                event.applyTo(model);
            } catch (Violation violation) {
                violation.addSuppressed(new Violation("at " + this));
                throw violation;
            }
        }
    }

    private record Doubt(Event.Elusive forgotten) implements Event {
        @Override
        public void applyTo(Model model) {
            forgotten.mayHaveHappened(model);
        }
    }

    private final List<Timed> events = new ArrayList<>();

    /** How many events are safe once an address of this process's log is. */
    private final TreeMap<Long, Integer> countByAddress = new TreeMap<>();

    private Model model = new Model();
    private int confirmed;
    private int durable;

    public Model model() {
        return model;
    }

    public void add(Timed event) {
        events.add(event);
        event.applyTo(model);
    }

    /** Notes what a flush returned. */
    public void flushed(long address) {
        countByAddress.put(address, events.size());
    }

    /** Notes that clients have been told of all below an address. */
    public void committed(long address) {
        confirmed = Math.max(confirmed, countBelow(address));
    }

    /** Notes that all that has been confirmed must now survive a power cut too. */
    public void synced() {
        durable = confirmed;
    }

    public void powerWasCut() {
        confirmed = durable;
    }

    /**
     * Forgets what a crash has lost, by finding the prefix after which an audit's events make sense.
     *
     * @param recoveredAddress where the recovered log ends
     */
    public void reconcile(long recoveredAddress, List<Timed> audit) {
        committed(recoveredAddress);
        Violation closest = null;
        int furthest = -1;
        for (int count = confirmed; count <= events.size(); count++) {
            Model candidate = replay(count);
            int checked = 0;
            try {
                for (; checked < audit.size(); checked++) {
                    audit.get(checked).applyTo(candidate);
                }
                keep(count);
                return;
            } catch (Violation violation) {
                closest = checked > furthest ? violation : closest;
                furthest = Math.max(furthest, checked);
            }
        }
        Violation none = new Violation("what survived is no prefix of " + confirmed + " to " + events.size()
                + " events; at best, " + closest.getMessage());
        none.initCause(closest);
        throw none;
    }

    public String lastEvents(int count) {
        // A run that was given up may still be adding some.
        List<Timed> all = new ArrayList<>(events);
        int from = Math.max(0, all.size() - count);
        return all.subList(from, all.size()).stream()
                .map(timed -> "  " + timed.at + " " + timed.event)
                .collect(Collectors.joining("\n", "events from number " + from + ":\n", ""));
    }

    /** Recovery syncs all that it found. */
    private void keep(int count) {
        List<Timed> forgotten = List.copyOf(events.subList(count, events.size()));
        events.subList(count, events.size()).clear();
        for (Timed timed : forgotten) {
            if (timed.event instanceof Event.Elusive elusive) {
                events.add(new Timed(new Doubt(elusive), timed.at));
            }
        }
        model = replay(events.size());
        countByAddress.clear();
        confirmed = events.size();
        durable = events.size();
    }

    private int countBelow(long address) {
        Long flushed = countByAddress.floorKey(address);
        return flushed == null ? 0 : countByAddress.get(flushed);
    }

    private Model replay(int count) {
        Model replayed = new Model();
        events.subList(0, count).forEach(event -> event.applyTo(replayed));
        return replayed;
    }
}
