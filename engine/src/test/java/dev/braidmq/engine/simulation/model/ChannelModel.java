package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.topic.TopicStatus.ChannelStatus;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What a topic's channel has yet to finish. It promises no order. */
public final class ChannelModel {
    private static final int NOBODY = 0;

    private static final class Copy {
        int holder = NOBODY;
        int returns;

        /** When it times out if it is held, and otherwise when it may be delivered. */
        Moment due = Moment.LONG_AGO;
    }

    public final Set<Integer> readers = new HashSet<>();
    public boolean paused;

    private final Map<TestMessage, Copy> unfinished = new LinkedHashMap<>();
    private final Map<Integer, Integer> windows = new HashMap<>();

    void receive(TestMessage message) {
        unfinished.put(message, new Copy());
    }

    boolean needs(TestMessage message) {
        return unfinished.containsKey(message);
    }

    public void join(int reader, int window) {
        readers.add(reader);
        windows.put(reader, window);
    }

    public void deliver(int reader, TestMessage message, int returnCount, Moment now, long leaseMillis) {
        Copy copy = unfinished.get(message);
        require(!paused, "the channel is paused");
        require(copy != null && copy.holder == NOBODY, "the message is not ready");
        require(copy.due.mayBeDue(now), "the message is deferred until %s", copy.due);
        require(returnCount >= copy.returns, "the message has come back %d times", copy.returns);
        require(heldBy(reader) < windows.get(reader), "the window is full");
        copy.holder = reader;
        copy.due = now.plus(leaseMillis);
    }

    public void finish(TestMessage message) {
        unfinished.remove(message);
    }

    /** A message that is ready at once was due long ago. */
    public void giveBack(TestMessage message, Moment due) {
        Copy copy = unfinished.get(message);
        copy.holder = NOBODY;
        copy.due = due;
        copy.returns++;
    }

    public void timeOut(TestMessage message, Moment now) {
        require(unfinished.get(message).due.hasElapsed(now), "the lease has time left");
        giveBack(message, Moment.LONG_AGO);
    }

    public void leave(int reader) {
        readers.remove(reader);
        for (Copy copy : unfinished.values()) {
            if (copy.holder == reader) {
                copy.holder = NOBODY;
                copy.due = Moment.LONG_AGO;
            }
        }
    }

    public void empty() {
        unfinished.clear();
    }

    /** Whatever is deferred until {@code fired} or before must be ready, and what is due by now may be. */
    void requireStatus(ChannelStatus status, long topicsTimers, Moment fired, Moment now) {
        long free = heldBy(NOBODY);
        require(status.paused() == paused && status.lost() == 0, "paused should be %s, and nothing lost", paused);
        require(status.leased() == unfinished.size() - free, "%d should be held", unfinished.size() - free);
        require(status.ready() + status.deferred() - topicsTimers == free, "%d should be ready or deferred", free);
        require(status.ready() >= dueBy(fired), "at least %d should be ready", dueBy(fired));
        require(
                status.ready() <= countFree(due -> due.mayBeDue(now)),
                "at most %d should be ready",
                countFree(due -> due.mayBeDue(now)));
    }

    void requireAtRest(Moment fired) {
        boolean hasRoom = readers.stream().anyMatch(reader -> heldBy(reader) < windows.get(reader));
        require(paused || !hasRoom || dueBy(fired) == 0, "a consumer waits while messages are ready");
        require(
                unfinished.values().stream().allMatch(copy -> copy.holder == NOBODY || !copy.due.hasElapsed(fired)),
                "a lease has not timed out");
    }

    private long heldBy(int reader) {
        return unfinished.values().stream()
                .filter(copy -> copy.holder == reader)
                .count();
    }

    private long dueBy(Moment moment) {
        return countFree(due -> due.isDue(moment));
    }

    private long countFree(Predicate<Moment> byDue) {
        return unfinished.values().stream()
                .filter(copy -> copy.holder == NOBODY && byDue.test(copy.due))
                .count();
    }
}
