package dev.braidmq.engine.pop;

import dev.braidmq.engine.group.ConsumerOffsets;
import dev.braidmq.engine.group.Group;
import dev.braidmq.engine.group.leases.PartitionLeases;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.topic.TopicDispatcher;
import dev.braidmq.engine.value.Refusal;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves one group's polls of one topic, oldest first. It retires once nobody has needed it for a while. Volatile. */
final class PopDispatcher extends Task {
    /** Nothing says when a retry, the disk or a spread lets a waiting poll go on. */
    private static final long RECHECK_MILLIS = 1000;

    private static final long ROOM_CHECK_MILLIS = 50;

    /** How long beyond its wait a poll may be kept for a search that is still going on. */
    private static final long GRACE_MILLIS = 2000;

    private static final long IDLE_MILLIS = 120_000;

    final Group group;
    final Topic topic;
    final Holders holders = new Holders();

    private final PopServices services;
    private final Consumer<PopDispatcher> onRetired;
    private final TopicDispatcher arrivals;
    private final Joining joining;
    private final Set<Poll> polls = new LinkedHashSet<>();

    /** All that arrives in one turn can then go in one batch. */
    private final Runnable onArrival = this::postpone;

    private @Nullable Pickers pickers;
    private long usedMillis;

    PopDispatcher(PopServices services, Group group, Topic topic, Consumer<PopDispatcher> onRetired) {
        super(services.scheduler());
        this.services = services;
        this.group = group;
        this.topic = topic;
        this.onRetired = onRetired;
        this.arrivals = TopicDispatcher.of(services.groups().dispatchers(), topic);
        this.joining = new Joining(services, group, topic, this);
    }

    void add(Poll poll) {
        String attemptId = poll.request.attemptId();
        if (attemptId != null && poll.isHeld()) {
            polls.stream()
                    .filter(other -> attemptId.equals(other.request.attemptId()))
                    .toList()
                    .forEach(this::answerEmpty);
            holders.repeated(attemptId);
        }
        polls.add(poll);
        wake();
    }

    void remove(Poll poll) {
        polls.remove(poll);
        usedMillis = uptimeMillis();
    }

    void leased(Lane lane, long untilMillis) {
        if (pickers != null) {
            pickers.leased(lane, untilMillis);
        }
        if (!polls.isEmpty()) {
            wakeAt(untilMillis);
        }
    }

    void acknowledged(Receipt receipt) {
        holders.used(receipt);
        if (pickers == null) {
            return;
        }
        pickers.acknowledged(receipt);
        if (!polls.isEmpty() && polls.iterator().next().request.inOrder()) {
            wake();
        }
    }

    @Override
    protected void run() {
        if (topic.isDeleted() || !group.equals(services.groups().table().find(group.vhost(), group.name()))) {
            retire();
            return;
        }
        if (!polls.isEmpty() && beginStep()) {
            services.groups().clock().refresh();
            serveAll();
        }
        boolean isIdle = group.offsetsIn(topic) == null || uptimeMillis() - usedMillis >= IDLE_MILLIS;
        if (isIdle && polls.isEmpty() && holders.isEmpty()) {
            retire();
            return;
        }
        arrivals.await(TopicDispatcher.ANY_LANE, onArrival);
        wakeAfter(polls.isEmpty() ? IDLE_MILLIS : RECHECK_MILLIS);
    }

    private void serveAll() {
        Slice slice = Slice.counted();
        // What the search for one poll of all partitions came to holds for the next of its kind.
        Map<Boolean, Search> exhausted = new HashMap<>(4);
        for (Poll poll : List.copyOf(polls)) {
            Search search = slice.isOver() ? Search.STOPPED : exhausted.get(poll.request.inOrder());
            if (poll.result.isDone()) {
                continue;
            } else if (search == null && !poll.reader.hasRoom()) {
                search = Search.AT_END;
                wakeAfter(ROOM_CHECK_MILLIS);
            } else if (search == null) {
                search = serve(poll, slice);
                if (search != Search.STOPPED
                        && !poll.result.isDone()
                        && poll.request.partition() == PopRequest.ANY_PARTITION) {
                    exhausted.put(poll.request.inOrder(), search);
                }
            }
            long leftMillis = poll.deadlineMillis + (search == Search.AT_END ? 0 : GRACE_MILLIS) - uptimeMillis();
            if (leftMillis <= 0) {
                answerEmpty(poll);
            } else if (!poll.result.isDone()) {
                wakeAfter(leftMillis);
            }
        }
        if (slice.isOver() && !polls.isEmpty()) {
            postpone();
        }
    }

    private Search serve(Poll poll, Slice slice) {
        ConsumerOffsets offsets;
        try {
            poll.owner.requireMayPop(group, topic);
            offsets = joining.join(poll.request.fromFirst());
        } catch (IOException | Refusal e) {
            poll.result.completeExceptionally(e);
            return Search.AT_END;
        }
        if (offsets == null) {
            return Search.WAITS_FOR_DISK;
        }
        poll.owner.groups.noteSeen(offsets);
        Pickers current = pickersOf(offsets);
        current.review();
        PopBatch batch = new PopBatch(services, poll, slice, current.takesNew());
        Search search = current.fill(batch, poll.request.inOrder());
        List<Popped.Leased> messages = batch.record(this, offsets);
        if (!messages.isEmpty()) {
            if (poll.isHeld()) {
                holders.add(new Holder(services.scheduler(), this, poll, messages));
            }
            poll.result.complete(new Popped(
                    messages, messages.get(0).receipt().popMillis(), readyCount(offsets, poll.request.partition())));
        } else if (batch.hasFinishedAny()
                && search == Search.AT_END
                && (offsets.isBehindBarrier() || !topic.fences().isEmpty())) {
            // That may have taken the group to a fence.
            postpone();
            return Search.STOPPED;
        }
        return search;
    }

    private long readyCount(ConsumerOffsets offsets, int partition) {
        boolean isAny = partition == PopRequest.ANY_PARTITION;
        long count = 0;
        for (int lane = isAny ? 0 : partition; lane < (isAny ? topic.partitionCount() : partition + 1); lane++) {
            PartitionLeases leases = offsets.leasesIn(lane);
            count += Math.max(0, offsets.lagIn(lane) - (leases == null ? 0 : leases.leasedCount()));
        }
        return count;
    }

    private Pickers pickersOf(ConsumerOffsets offsets) {
        if (pickers != null && !pickers.offsets.equals(offsets)) {
            closePickers();
        }
        if (pickers == null) {
            pickers = new Pickers(services, offsets, this);
        }
        return pickers;
    }

    private void closePickers() {
        if (pickers != null) {
            pickers.close();
            pickers = null;
        }
    }

    private void answerEmpty(Poll poll) {
        poll.result.complete(new Popped(List.of(), nowMillis(), 0));
    }

    /** The next poll of a group that has been deleted makes it anew. */
    private void retire() {
        onRetired.accept(this);
        cancelAlarm();
        arrivals.stopWaiting(TopicDispatcher.ANY_LANE, onArrival);
        holders.endAll();
        closePickers();
        for (Poll poll : List.copyOf(polls)) {
            if (topic.isDeleted()) {
                poll.result.completeExceptionally(
                        Refusal.notFound("no " + topic.vhost().describeTopic(topic.name())));
            } else {
                answerEmpty(poll);
            }
        }
    }
}
