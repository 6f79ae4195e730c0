package dev.braidmq.engine;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.TreeSet;

/**
 * Which chores run when. Waking only notes a chore; it runs once the command at hand is complete, so commands stay
 * atomic and one queue feeding another never recurses. A chore is in each list at most once.
 */
final class Agenda {
    /** Chores can wake each other for ever, as a dead-letter loop does. This many run before input gets a turn. */
    private static final int MAX_RUNS = 4096;

    private final Runnable requestTurn;
    private final ArrayDeque<Chore> ready = new ArrayDeque<>();
    private final ArrayDeque<Chore> postponed = new ArrayDeque<>();
    private final ArrayDeque<Chore> blocked = new ArrayDeque<>();
    private final TreeSet<Chore> alarms = new TreeSet<>(
            Comparator.<Chore>comparingLong(chore -> chore.alarmMillis).thenComparingLong(chore -> chore.alarmSerial));
    private long alarmsSet;
    private boolean running;

    Agenda(Runnable requestTurn) {
        this.requestTurn = requestTurn;
    }

    void wake(Chore chore) {
        if (!chore.ready) {
            chore.ready = true;
            ready.add(chore);
            requestTurn.run();
        }
    }

    /** Runs a chore again once waiting input and output have had their turn. */
    void postpone(Chore chore) {
        if (!chore.postponed) {
            chore.postponed = true;
            postponed.add(chore);
            requestTurn.run();
        }
    }

    /** Runs a chore again once the disk has made progress. */
    void block(Chore chore) {
        if (!chore.blocked) {
            chore.blocked = true;
            blocked.add(chore);
        }
    }

    /** Runs a chore at a time, unless it is already set to run before that. */
    void wakeAt(Chore chore, long millis) {
        if (millis < chore.alarmMillis) {
            cancelAlarm(chore);
            chore.alarmMillis = millis;
            chore.alarmSerial = ++alarmsSet;
            alarms.add(chore);
            requestTurn.run();
        }
    }

    void cancelAlarm(Chore chore) {
        if (chore.alarmMillis != Chore.NO_ALARM) {
            alarms.remove(chore);
            chore.alarmMillis = Chore.NO_ALARM;
        }
    }

    /** Returns when {@link #wakeDue} will next have something to wake. */
    long nextDueMillis() {
        if (!postponed.isEmpty()) {
            return 0;
        }
        return alarms.isEmpty() ? Chore.NO_ALARM : alarms.first().alarmMillis;
    }

    void wakeDue(long nowMillis) {
        for (Chore chore = postponed.poll(); chore != null; chore = postponed.poll()) {
            chore.postponed = false;
            wake(chore);
        }
        while (!alarms.isEmpty() && alarms.first().alarmMillis <= nowMillis) {
            Chore chore = alarms.first();
            cancelAlarm(chore);
            wake(chore);
        }
    }

    void wakeBlocked() {
        for (Chore chore = blocked.poll(); chore != null; chore = blocked.poll()) {
            chore.blocked = false;
            wake(chore);
        }
    }

    /** Runs the chores that are awake. Called from within one, it leaves them to the outer call. */
    void run() {
        if (running) {
            return;
        }
        running = true;
        try {
            int runs = 0;
            for (Chore chore = ready.poll(); chore != null; chore = ready.poll()) {
                chore.ready = false;
                if (runs++ < MAX_RUNS) {
                    chore.run();
                } else {
                    postpone(chore);
                }
            }
        } finally {
            running = false;
        }
    }
}
