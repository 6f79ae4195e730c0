package dev.braidmq.embed;

import static java.util.Objects.requireNonNull;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.Lists;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.Waiter;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.value.Refusal;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Redis list as a reliable worker would: an item moves to a processing list, and leaves that only when it is
 * finished. A failed item waits out its back-off there, so all that a crash forgets is the count of attempts.
 */
final class ListInbox extends Inbox {
    private static final int SLICE = 256;

    /** It takes no new item while those that wait out a back-off cost more. */
    private static final long MAX_RESTING_BYTES = 4 << 20;

    /** The lists that have a subscription. Each has one at most, since the processing list is its alone. */
    private final Set<Address> subscribed;

    private final Bytes list;
    private final Bytes processing;
    private final Bytes dead;

    /** Commands that are yet to run, in order. One that needs the disk is run again. */
    private final ArrayDeque<Runnable> commands = new ArrayDeque<>();

    private final Map<Long, MessageData> resting = new HashMap<>();
    private final ArrayDeque<MessageData> rested = new ArrayDeque<>();
    private long restingBytes;
    private long lastTag;

    private @Nullable Keys keys;
    private @Nullable Waiter waiter;

    /** Whether the processing list may hold items that are to go back. */
    private boolean recovering = true;

    /** Whether it is at work, or will be called back. */
    private boolean busy;

    ListInbox(Bridge bridge, Worker worker, Set<Address> subscribed) {
        super(bridge, worker);
        this.subscribed = subscribed;
        this.list = Bytes.of(address.name());
        this.processing = Bytes.of("braid:processing:" + address.name());
        this.dead = Bytes.of(address.deadName());
    }

    @Override
    void subscribe(Session opened) {
        if (!subscribed.add(address)) {
            throw Refusal.precondition("it has a subscription already; raise that one's concurrency instead");
        }
        keys = opened.keys();
        run(false, () -> List.of(list, processing, dead).forEach(lists()::size));
        resume();
    }

    @Override
    void acknowledge(LeasedMessage leased) {
        requireNonNull(session).traffic().count(Traffic.Event.ACKNOWLEDGED, 1);
        commands.add(() -> lists().remove(processing, leased.data().body, Side.LEFT, 1));
    }

    @Override
    void retry(LeasedMessage leased, long delayMillis) {
        long tag = leased.tag();
        resting.put(tag, leased.data());
        restingBytes += leased.data().costBytes();
        bridge.schedule(delayMillis, () -> {
            MessageData data = resting.remove(tag);
            if (data != null) {
                rested.add(data);
                resume();
            }
        });
    }

    /** The search loads what the removal needs, and the push goes before it because only that can be refused. */
    @Override
    void giveUp(LeasedMessage leased) {
        byte[] body = leased.data().body;
        commands.add(() -> {
            if (!lists().search(processing, body, Side.LEFT, 0, 1, Long.MAX_VALUE)
                    .isEmpty()) {
                lists().push(dead, Side.RIGHT, body);
                lists().remove(processing, body, Side.LEFT, 1);
            }
        });
    }

    @Override
    void resume() {
        if (!busy) {
            work();
        }
    }

    /** It cannot pause, but the limits on what is taken ahead and what rests bound its work. */
    @Override
    void release() {
        stopWaiting();
        resting.clear();
        if (keys == null) {
            return;
        }
        subscribed.remove(address);
        try {
            commands.forEach(command -> run(false, command));
            if (!recovering) {
                do {
                    run(false, this::putOneBack);
                } while (recovering);
            }
        } catch (Refusal | KeyspaceException e) {
            // The rest stays in the processing list, for the next subscription.
            end(String.valueOf(e.getMessage()));
        } finally {
            keys.close();
        }
    }

    private void work() {
        busy = true;
        try {
            for (int steps = 0; session != null; steps++) {
                if (steps == SLICE) {
                    bridge.execute(this::work);
                    return;
                } else if (bridge.engine.admit(Admission.Work.OTHER).waits()) {
                    bridge.onProgress(this::work);
                    return;
                } else if (!step()) {
                    busy = false;
                    return;
                }
            }
        } catch (NotLoaded e) {
            e.load(this::work);
        } catch (Refusal | KeyspaceException e) {
            end(String.valueOf(e.getMessage()));
        }
    }

    /** Does one thing, and returns whether there may be another to do now. */
    private boolean step() {
        if (!commands.isEmpty()) {
            run(true, commands.element());
            commands.remove();
        } else if (recovering) {
            run(true, this::putOneBack);
        } else if (hasRoom() && !rested.isEmpty()) {
            MessageData data = rested.remove();
            restingBytes -= data.costBytes();
            give(data.body, data.attempt + 1);
        } else if (hasRoom() && restingBytes < MAX_RESTING_BYTES) {
            if (waiter != null) {
                return false;
            }
            run(true, this::take);
        } else {
            stopWaiting();
            return false;
        }
        return true;
    }

    private void putOneBack() {
        recovering = lists().move(processing, Side.RIGHT, list, Side.LEFT) != null;
    }

    private void take() {
        byte[] body = lists().move(list, Side.LEFT, processing, Side.RIGHT);
        if (body != null) {
            give(body, 1);
        } else {
            waiter = requireNonNull(keys).watches().await(List.of(list), KeyType.LIST, key -> {
                stopWaiting();
                resume();
            });
        }
    }

    private void give(byte[] body, int attempt) {
        LeasedMessage leased = new LeasedMessage(new MessageData(body, Map.of(), "", "", attempt), ++lastTag);
        requireNonNull(session).traffic().count(Traffic.Event.DELIVERED, 1);
        hold(leased);
        handOver(leased);
    }

    private void stopWaiting() {
        if (waiter != null) {
            waiter.cancel();
            waiter = null;
        }
    }

    private Lists lists() {
        return requireNonNull(keys).lists();
    }

    /** Runs a command, whose changes commit together. */
    private void run(boolean mayWait, Runnable command) {
        requireNonNull(keys).run(mayWait, () -> {
            command.run();
            return true;
        });
    }
}
