package dev.braidmq.engine.delivery;

import dev.braidmq.engine.mailbox.Appender;
import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Address;
import dev.braidmq.store.index.KeyedSet;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The dispatcher of each mailbox. One is made when it is first needed.
 *
 * <p>There may be millions of queues, so only those that were used lately keep theirs. Any other has none, or a small
 * reminder if it has something to do at a later time. Queues that all need looking at together take turns.
 */
public final class Dispatchers implements Appender.Listener {
    /** How many queues without consumers keep their dispatchers. */
    private static final int MAX_IDLE = 1024;

    /** How many dispatchers may be at work on queues that nobody has asked for. */
    private static final int MAX_STARTED = 256;

    private static final int REMINDER_BYTES = 160;

    /** Stands in for a queue's dispatcher until that is needed again. */
    private final class Reminder extends Task {
        final Mailbox queue;
        final Dispatcher.@Nullable Memo memo;
        long usedMillis;
        boolean isDue;

        Reminder(Mailbox queue, long usedMillis, Dispatcher.@Nullable Memo memo) {
            super(scheduler);
            this.memo = memo;
            this.queue = queue;
            this.usedMillis = usedMillis;
        }

        int sizeBytes() {
            return REMINDER_BYTES + (memo == null ? 0 : memo.sizeBytes());
        }

        @Override
        protected void run() {
            review(queue);
        }
    }

    private final Scheduler scheduler;
    private final MemoryBudget budget;
    private final Function<Mailbox, Dispatcher> factory;
    private final Map<Mailbox, Dispatcher> byMailbox = new HashMap<>();
    private final KeyedSet<Mailbox, Reminder> reminders = new KeyedSet<>(reminder -> reminder.queue);
    private final ArrayDeque<Reminder> due = new ArrayDeque<>();
    private final Set<Dispatcher> started = new HashSet<>();

    /** Those that had nothing to do at some time, oldest first. */
    private final ArrayDeque<Dispatcher> idle = new ArrayDeque<>();

    private final Map<Mailbox, Set<Runnable>> watchers = new HashMap<>();
    private final Task starter;

    @SuppressWarnings("this-escape") // The task runs later.
    public Dispatchers(Scheduler scheduler, MemoryBudget budget, Function<Mailbox, Dispatcher> factory) {
        this.scheduler = scheduler;
        this.budget = budget;
        this.factory = factory;
        this.starter = Task.of(scheduler, task -> startDue());
    }

    public Dispatcher of(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        if (dispatcher == null) {
            dispatcher = factory.apply(mailbox);
            if (!mailbox.isDeleted()) {
                byMailbox.put(mailbox, dispatcher);
            }
            Reminder reminder = removeReminder(mailbox);
            if (reminder != null) {
                dispatcher.markUsed(reminder.usedMillis);
                if (reminder.memo != null) {
                    dispatcher.recall(reminder.memo);
                }
            }
            if (isQueue(mailbox)) {
                // Its first run sets its alarms again, and finds out whether it is idle.
                dispatcher.wake();
            }
        }
        return dispatcher;
    }

    /** Hears that a queue's dispatcher has done what it could, and waits for no read. */
    public void finishedRun(Dispatcher dispatcher) {
        if (dispatcher.isUnattended() && dispatcher.isScheduled()) {
            return;
        }
        endStart(dispatcher);
        if (dispatcher.isUnattended()
                && !dispatcher.isListedIdle
                && isQueue(dispatcher.mailbox())
                && !dispatcher.mailbox().isDeleted()) {
            dispatcher.isListedIdle = true;
            idle.add(dispatcher);
            if (idle.size() > MAX_IDLE) {
                retire(idle.remove());
            }
        }
    }

    /** Notes that a client has asked about a mailbox. */
    public void markUsed(Mailbox mailbox, long uptimeMillis) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        Reminder reminder = reminders.get(mailbox);
        if (dispatcher != null) {
            dispatcher.markUsed(uptimeMillis);
        } else if (reminder != null) {
            reminder.usedMillis = uptimeMillis;
        }
    }

    public @Nullable Dispatcher find(Mailbox mailbox) {
        return byMailbox.get(mailbox);
    }

    public int consumerCount(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        return dispatcher == null ? 0 : dispatcher.subscriptions.size();
    }
    /** Returns how many of a mailbox's messages consumers hold. */
    public int heldCount(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        return dispatcher == null ? 0 : dispatcher.heldCount;
    }
    /** Has a mailbox looked at, after a change to its settings or its contents. */
    public void review(Mailbox mailbox) {
        Dispatcher dispatcher = ifNeeded(mailbox);
        if (dispatcher != null) {
            dispatcher.review();
        }
    }
    /** Has a mailbox's consumers offered messages, if it has any. */
    public void wakeConsumers(Mailbox mailbox) {
        Dispatcher dispatcher = byMailbox.get(mailbox);
        if (dispatcher != null && !dispatcher.subscriptions.isEmpty()) {
            dispatcher.wake();
        }
    }

    @Override
    public void arrived(Mailbox mailbox, int lane) {
        Dispatcher dispatcher = ifNeeded(mailbox);
        if (dispatcher != null) {
            dispatcher.arrived(lane);
        }
    }

    /** Has a listener hear when a mailbox is deleted, until the result is run. */
    public Runnable watch(Mailbox mailbox, Runnable onDeleted) {
        watchers.computeIfAbsent(mailbox, absent -> new LinkedHashSet<>(2)).add(onDeleted);
        return () ->
                watchers.computeIfPresent(mailbox, (same, all) -> all.remove(onDeleted) && all.isEmpty() ? null : all);
    }

    /** Ends the consumers of a mailbox that has been deleted. */
    public void close(Mailbox mailbox) {
        Set<Runnable> watching = watchers.remove(mailbox);
        if (watching != null) {
            watching.forEach(Runnable::run);
        }
        removeReminder(mailbox);
        Dispatcher dispatcher = byMailbox.remove(mailbox);
        if (dispatcher != null) {
            endStart(dispatcher);
            if (dispatcher.isListedIdle) {
                idle.remove(dispatcher);
            }
            dispatcher.close();
        }
    }

    public void checkInvariants() {
        byMailbox.values().forEach(Dispatcher::checkInvariants);
        reminders.forEach(reminder -> Invariants.require(
                !reminder.queue.isDeleted() && !byMailbox.containsKey(reminder.queue),
                "a reminder stands in for the dispatcher of a queue that exists",
                reminder.queue::describe));
        byMailbox.forEach((mailbox, dispatcher) -> Invariants.require(
                !mailbox.isDeleted() && dispatcher.heldCount >= 0,
                "a dispatcher goes with its mailbox, and counts its leases",
                mailbox::describe));
    }

    private @Nullable Dispatcher ifNeeded(Mailbox mailbox) {
        if (mailbox.isDeleted()) {
            return null;
        }
        Dispatcher dispatcher = byMailbox.get(mailbox);
        if (dispatcher != null) {
            return dispatcher;
        }
        if (!mailbox.needsHousekeeping()) {
            removeReminder(mailbox);
            return null;
        }
        if (!isQueue(mailbox)) {
            return of(mailbox);
        }
        if (started.size() < MAX_STARTED) {
            dispatcher = of(mailbox);
            started.add(dispatcher);
            return dispatcher;
        }
        Reminder reminder = reminders.get(mailbox);
        if (reminder == null) {
            reminder = addReminder(mailbox, starter.uptimeMillis(), null);
        }
        if (!reminder.isDue) {
            reminder.isDue = true;
            due.add(reminder);
        }
        return null;
    }

    private void startDue() {
        for (Slice slice = Slice.counted();
                started.size() < MAX_STARTED && !due.isEmpty();
                slice.spend(Slice.DECISION)) {
            if (slice.isOver()) {
                starter.postpone();
                return;
            }
            Reminder reminder = due.remove();
            reminder.isDue = false;
            review(reminder.queue);
        }
    }

    private void endStart(Dispatcher dispatcher) {
        if (!started.isEmpty() && started.remove(dispatcher) && !due.isEmpty()) {
            starter.postpone();
        }
    }

    /** One that is in use again stays, and is listed again after its next run without consumers. */
    private void retire(Dispatcher dispatcher) {
        dispatcher.isListedIdle = false;
        if (dispatcher.isUnattended() && !dispatcher.isScheduled() && dispatcher.retire()) {
            byMailbox.remove(dispatcher.mailbox());
            if (dispatcher.hasAlarm()) {
                dispatcher.passAlarmsTo(addReminder(dispatcher.mailbox(), dispatcher.usedMillis(), dispatcher.memo()));
            }
        }
    }

    private Reminder addReminder(Mailbox queue, long usedMillis, Dispatcher.@Nullable Memo memo) {
        Reminder reminder = new Reminder(queue, usedMillis, memo);
        reminders.add(reminder);
        budget.countTimers(reminder.sizeBytes());
        return reminder;
    }

    private @Nullable Reminder removeReminder(Mailbox queue) {
        Reminder reminder = reminders.removeKey(queue);
        if (reminder != null) {
            reminder.cancelAlarm();
            budget.countTimers(-reminder.sizeBytes());
        }
        return reminder;
    }

    /** Topics and channels keep their dispatchers, which hold counts, and their price includes that. */
    private static boolean isQueue(Mailbox mailbox) {
        return mailbox.kind() == Address.Kind.QUEUE;
    }
}
