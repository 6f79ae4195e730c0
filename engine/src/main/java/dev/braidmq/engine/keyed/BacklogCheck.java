package dev.braidmq.engine.keyed;

import dev.braidmq.engine.queue.Cursor;
import dev.braidmq.engine.queue.CursorProgress;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.settings.Ordering;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Proves that a {@link Filing} has every message that it should, and that no key waits for something that cannot come. */
final class BacklogCheck {
    private static final Logger LOG = LoggerFactory.getLogger(BacklogCheck.class);

    private final Queue queue;
    private final KeyedBacklog backlog;
    private final Set<Long> places = new HashSet<>();
    private final Set<Key> firsts = new HashSet<>();
    private final Set<LineName> turns = new HashSet<>();
    private final Map<Key, Integer> orderLeases = new HashMap<>();
    private final Map<Key, Integer> fairLeases = new HashMap<>();

    private BacklogCheck(Queue queue, KeyedBacklog backlog) {
        this.queue = queue;
        this.backlog = backlog;
    }

    static void run(Scratch scratch, Queue queue, Ordering ordering, Filing filing, KeyedPickers.Services services) {
        BacklogCheck check = new BacklogCheck(queue, filing.backlog);
        try {
            Collection<Line> lines = scratch.linesOf(filing.backlog.area);
            lines.forEach(check::gather);
            lines.forEach(line -> check.checkKey(line, ordering));
        } catch (UnreadablePageException e) {
            LOG.debug("Scratch that cannot be read will be rebuilt", e);
            return;
        }
        check.require(check.places.size() == filing.backlog.size(), "a picker counts what it has filed");
        check.require(
                filing.backlog.leaseCount() <= services.dispatchers().heldCount(queue),
                "no key is held by a lease that has ended");
        if (!filing.scanner.hasSkippedPages()) {
            queue.cursors().forEach(cursor -> check.checkLane(cursor, filing.scanner, services.progress()));
        }
    }

    private void gather(Line line) {
        LineName.Kind kind = line.name.kind();
        List<Filed> messages = line.size() == 0 ? List.of() : line.first(Integer.MAX_VALUE);
        require(messages.size() == line.size() && !line.isBlank(), "a line has what it counts");
        for (Filed message : messages) {
            if (kind == LineName.Kind.TURNS || kind == LineName.Kind.PASSED_TURNS) {
                int priority = Rotation.priorityOf(queue, message.lane());
                require(
                        turns.add(new LineName(backlog.area, LineName.Kind.ELIGIBLE, priority, message.fairKey())),
                        "a fair key has one turn at a priority");
                continue;
            }
            require(places.add(message.place()), "a message is filed once");
            if (kind == LineName.Kind.LEASED) {
                require(!backlog.isReady(message) && !backlog.isDeferred(message), "what is filed as leased is");
                orderLeases.merge(message.orderKey(), 1, Integer::sum);
                fairLeases.merge(message.fairKey(), 1, Integer::sum);
            } else if (kind != LineName.Kind.WAITING) {
                require(message.orderKey().isNone() || firsts.add(message.orderKey()), "a key has one first message");
                require(kind != LineName.Kind.DEFERRED || backlog.isDeferred(message), "what is filed as deferred is");
            }
        }
    }

    private void checkKey(Line line, Ordering ordering) {
        Key key = line.name.key();
        if (line.name.kind() == LineName.Kind.WAITING) {
            require(line.leaseCount == orderLeases.getOrDefault(key, 0), "an order key counts its leases");
            require(line.isLinedUp == firsts.contains(key), "an order key knows of its first message");
            require(line.isLinedUp || line.leaseCount > 0, "messages wait only behind another");
        } else if (line.name.kind() == LineName.Kind.ELIGIBLE) {
            require(line.isLinedUp && turns.contains(line.name), "a fair key with messages has a turn");
        } else if (line.name.kind() == LineName.Kind.PASSED_TURNS) {
            require(line.leaseCount == fairLeases.getOrDefault(key, 0), "a fair key counts its leases");
            require(
                    line.size() == 0 || line.leaseCount >= ordering.fairMaxInFlight(),
                    "a fair key lets its turn pass only at its limit");
        }
    }

    private void checkLane(Cursor cursor, ArrivalScanner scanner, CursorProgress progress) {
        long end = scanner.filedBelow(cursor);
        for (long offset = cursor.nextUnsettled(0); offset < end; offset = cursor.nextUnsettled(offset + 1)) {
            require(
                    places.contains(Filed.placeOf(cursor.lane(), offset)) || progress.isSettled(cursor, offset),
                    "all that a scan has passed is filed or settled");
        }
    }

    private void require(boolean holds, String rule) {
        Invariants.require(holds, rule, queue::describe);
    }
}
