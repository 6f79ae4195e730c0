package dev.braidmq.rocketmq.consumer;

import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.partition.PartitionReader;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.connection.Caller;
import dev.braidmq.rocketmq.connection.GroupAttributes;
import dev.braidmq.rocketmq.connection.Member;
import dev.braidmq.rocketmq.connection.Pulls;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.Subscription;
import dev.braidmq.rocketmq.filter.Filter;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.MessageRecord;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One request for messages. If there are none it may wait, and is then tried again at most once a turn. */
public final class Pull implements Pulls.LongPoll {
    // What a pull's system flags say.
    private static final int CARRIES_COMMIT = 1;
    private static final int MAY_WAIT = 2;
    private static final int CARRIES_EXPRESSION = 4;
    private static final int IS_LITE = 16;

    private static final long MAX_WAIT_MILLIS = 60_000;
    private static final int MAX_GROUP_LENGTH = 255;
    private static final int HELD_BYTES = 1024;

    /** A lite consumer may have fewer threads than queues, and each queue must get its first pull while it arrives. */
    private static final long ARRIVING_WAIT_MILLIS = 100;

    /** The group in whose name mqadmin reads. */
    private static final String TOOLS_GROUP = "TOOLS_CONSUMER";

    private final Request request;
    private final Caller caller;
    private final Offsets.Place place;
    private final long offset;
    private final int maxCount;
    private final int maxBytes;
    private final boolean byTag;
    private final boolean isLite;
    private final long subscriptionVersion;
    private final @Nullable Subscription carried;
    private final PartitionReader reader;

    /** How long it may wait for a message to arrive. It is 0 once that time is up. */
    private long waitMillis;

    private @Nullable Future<?> timer;
    private boolean needsRoom;
    private boolean woken;
    private boolean finished;

    private Pull(Request request) {
        Frame frame = request.frame();
        int flags = frame.integer("sysFlag");
        String type = frame.text("expressionType", Subscription.TAG);
        this.request = request.stub();
        this.caller = request.caller();
        this.place = OffsetRequests.placeOf(frame);
        if (place.group().length() > MAX_GROUP_LENGTH) {
            throw Rejection.error("a group's name may have at most " + MAX_GROUP_LENGTH + " characters");
        }
        this.offset = frame.number("queueOffset");
        this.maxCount = frame.integer("maxMsgNums");
        this.maxBytes = frame.integer("maxMsgBytes", Integer.MAX_VALUE);
        this.byTag = type.equals(Subscription.TAG) || type.isEmpty();
        this.isLite = (flags & IS_LITE) != 0;
        this.subscriptionVersion = frame.number("subVersion", 0);
        this.carried = (flags & CARRIES_EXPRESSION) == 0
                ? null
                : Subscription.of(type, frame.text("subscription", "*"), 0, Subscription.ALL);
        this.waitMillis = (flags & MAY_WAIT) == 0 ? 0 : Math.min(frame.number("suspendTimeoutMillis"), MAX_WAIT_MILLIS);
        this.reader = caller.pulls.takeReader(place);
        if ((flags & CARRIES_COMMIT) != 0 && frame.number("commitOffset") >= 0) {
            caller.session.offsets().commitSoon(place, frame.number("commitOffset"));
        }
    }

    public static void addTo(Requests table) {
        table.add(11, request -> new Pull(request).attempt());
        table.add(361, request -> new Pull(request).attempt());
    }

    @Override
    public long heldBytes() {
        return HELD_BYTES + (carried == null ? 0 : carried.heldBytes());
    }

    @Override
    public void roomMade() {
        if (needsRoom) {
            wake();
        }
    }

    @Override
    public void hurry() {
        if (waitMillis > 0) {
            waitMillis = 0;
            wake();
        }
    }

    @Override
    public void finish() {
        finished = true;
        reader.stopWaiting();
        if (timer != null) {
            timer.cancel(false);
        }
        caller.pulls.finish(this, place, reader);
    }

    private void attempt() {
        try {
            if (!answer()) {
                park();
                return;
            }
        } catch (IOException | Refusal | Rejection e) {
            request.fail(e);
        }
        finish();
    }

    /** Returns false if there is nothing to say yet. */
    private boolean answer() throws IOException {
        Member member = caller.memberships.get(place.group());
        long moveTo = Offsets.NONE;
        if (member != null && !member.sharesWork()) {
            GroupAttributes.requireBroadcast(caller.session, place.group());
        } else {
            moveTo = caller.session.offsets().redirect(place, offset);
        }
        // A limit moves the start with every message, so a consumer that was sent there might never catch it.
        boolean readsOn = isLite || (member != null && member.isPushed());
        long from = Math.max(offset, reader.startOffset());
        if (moveTo == Offsets.NONE && offset < from && !readsOn) {
            moveTo = from;
        } else if (moveTo == Offsets.NONE && offset > reader.endOffset()) {
            // The topic was made anew, or restored from a backup. Going to its end would skip what it has got since.
            moveTo = Math.max(reader.startOffset(), caller.session.offsets().committed(place));
        }
        if (moveTo != Offsets.NONE) {
            return answer(Result.OFFSET_MOVED, moveTo, List.of());
        }
        // Any other consumer picks its own queues, and may keep its offsets elsewhere.
        if (member != null
                && member.sharesWork()
                && (member.isPushed() || (isLite && member.subscription(place.topic()) != null))) {
            caller.session.offsets().begin(place, from);
        }
        reader.moveTo(from, progressOf(member));
        if (reader.isArriving()) {
            waitMillis = Math.min(waitMillis, ARRIVING_WAIT_MILLIS);
        }
        needsRoom = from < reader.readableOffset() && !caller.hasRoom();
        if (needsRoom) {
            return false;
        }
        Filter filter = filterOf(member);
        if (member != null && member.sharesWork() && !filter.takesAll()) {
            commitFiltered(filter, from);
        }
        PullBatch batch = new PullBatch(caller, filter, maxCount, maxBytes);
        long next = reader.read(from, batch);
        if (next > from) {
            return answer(batch.records.isEmpty() ? Result.ALL_FILTERED : Result.OK, next, batch.records);
        }
        return from >= reader.readableOffset() && waitMillis <= 0 && answer(Result.NOTHING_NEW, from, List.of());
    }

    /** A broadcast consumer commits nothing, and a lite one hands its application messages in the order that they came. */
    private PartitionReader.Progress progressOf(@Nullable Member member) {
        if (place.group().equals(TOOLS_GROUP)) {
            return PartitionReader.Progress.NONE;
        }
        boolean subscribes = member != null && member.subscription(place.topic()) != null;
        if (isLite) {
            return subscribes ? PartitionReader.Progress.READS : PartitionReader.Progress.OWN_READS;
        }
        boolean broadcast = member != null && subscribes && member.isPushed() && !member.sharesWork();
        return broadcast ? PartitionReader.Progress.READS : PartitionReader.Progress.COMMITS;
    }

    private boolean answer(Result result, long nextOffset, List<MessageRecord> records) {
        Frame response = Frame.response(result)
                .with("nextBeginOffset", nextOffset)
                .with("minOffset", reader.startOffset())
                .with("maxOffset", reader.endOffset())
                .with("suggestWhichBrokerId", 0)
                .with("topicSysFlag", 0)
                .with("groupSysFlag", 0);
        request.answer(response, records);
        if (!records.isEmpty()) {
            caller.session.offsets().countDelivered(place, records.size());
            request.server().pulled.add(records.size(), request.server().engine.uptimeMillis());
        }
        return true;
    }

    /**
     * A push consumer's filter comes with its heartbeats, which may lag: after a reconnect, or a change of mind. Clients
     * check tags again themselves, so until then such a consumer gets everything, and neither waits nor loses anything.
     */
    private Filter filterOf(@Nullable Member member) {
        Subscription subscription = carried != null || member == null ? carried : member.subscription(place.topic());
        if (byTag && carried == null && (subscription == null || subscription.version() < subscriptionVersion)) {
            return Subscription.ALL.filter();
        }
        if (subscription == null) {
            throw new Rejection(Result.NO_SUBSCRIPTION, "no heartbeat has brought this consumer's filter yet");
        }
        return subscription.filter();
    }

    /** Takes the group up to a fence if all that it has yet to commit before that is filtered out. */
    private void commitFiltered(Filter filter, long from) throws IOException {
        long committed = caller.session.offsets().committedBeforeFence(place, from);
        if (committed == Offsets.NONE) {
            return;
        }
        PullBatch first = new PullBatch(caller, filter, 1, maxBytes);
        long next = reader.read(committed, first);
        if (first.records.isEmpty() && next > committed) {
            caller.session.offsets().commitFiltered(place, committed, next);
            wake();
        }
    }

    private void park() {
        caller.pulls.park(this);
        reader.await(this::wake);
        if (timer == null && waitMillis > 0) {
            timer = caller.connection.schedule(Duration.ofMillis(waitMillis), this::hurry);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void wake() {
        if (!woken) {
            woken = true;
            caller.connection.schedule(Duration.ZERO, () -> {
                woken = false;
                if (!finished) {
                    attempt();
                }
            });
        }
    }
}
