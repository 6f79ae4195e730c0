package dev.braidmq.rocketmq.consumer;

import dev.braidmq.engine.pop.PopRequest;
import dev.braidmq.engine.pop.Popped;
import dev.braidmq.rocketmq.connection.Caller;
import dev.braidmq.rocketmq.connection.Pulls;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.connection.Subscription;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.message.Translation;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.MessageRecord;
import dev.braidmq.rocketmq.wire.Properties;
import dev.braidmq.rocketmq.wire.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One request to lease messages, which may wait for them. */
public final class Pop implements Pulls.LongPoll {
    private static final int MAX_BYTES = 256 << 10;
    private static final int HELD_BYTES = 1024;
    private static final int FROM_FIRST = 0;

    /** A push consumer's default for maxReconsumeTimes. */
    private static final int CLIENT_MAX_RETRIES = 16;

    /** The "revive queue" by which a client knows that a message was popped in order. */
    static final int IN_ORDER = 999;

    /** The property in which a client keeps a message's receipt. It makes none for a message that has one. */
    private static final String RECEIPT = "POP_CK";

    private final Request request;
    private final Caller caller;
    private final PopRequest wanted;
    private final Subscription subscription;
    private @Nullable CompletableFuture<Popped> pending;

    private Pop(Request request) {
        Frame frame = request.frame();
        this.request = request.stub();
        this.caller = request.caller();
        String expression = frame.text("exp", "");
        this.subscription = expression.isEmpty()
                ? Subscription.ALL
                : Subscription.of(frame.text("expType", Subscription.TAG), expression, 0, Subscription.ALL);
        this.wanted = new PopRequest(
                frame.text("consumerGroup"),
                frame.text("topic"),
                Math.max(frame.integer("queueId"), PopRequest.ANY_PARTITION),
                frame.integer("maxMsgNums"),
                MAX_BYTES,
                frame.number("invisibleTime"),
                Math.max(0, frame.number("pollTime", 0)),
                frame.flag("order", false),
                frame.integer("initMode", FROM_FIRST) == FROM_FIRST,
                maxAttemptsOf(request),
                frame.optional("attemptId"),
                null);
    }

    public static void addTo(Requests table) {
        table.add(200050, request -> new Pop(request).start());
    }

    @Override
    public long heldBytes() {
        return HELD_BYTES + subscription.heldBytes();
    }

    @Override
    public void roomMade() {
        // The engine asks again by itself.
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void hurry() {
        caller.connection.schedule(Duration.ZERO, () -> {
            if (pending != null && !pending.isDone()) {
                answer(new Popped(List.of(), 0, 0));
                finish();
            }
        });
    }

    @Override
    public void finish() {
        if (pending != null) {
            pending.cancel(false);
        }
        caller.pulls.finish(this);
    }

    /**
     * A push consumer that fails its own last retry acknowledges the message. So if that would be the group's last too, the message
     * becomes a dead letter in its place.
     */
    private static int maxAttemptsOf(Request request) {
        String group = request.frame().text("consumerGroup");
        return request.session().groups().settings(group).maxRetries() == CLIENT_MAX_RETRIES ? CLIENT_MAX_RETRIES : 0;
    }

    private void start() {
        caller.pulls.park(this);
        try {
            FilteredPop reader = new FilteredPop(request.server().engine, subscription.filter(), caller::hasRoom);
            pending = caller.session.pops().pop(wanted, reader);
        } catch (RuntimeException e) {
            finish();
            throw e;
        }
        request.whenPolled(pending, this::answer, this::finish);
    }

    /** A client makes each message's receipt from the lists of offsets, of which there is one for each queue. */
    private void answer(Popped popped) {
        Frame response = Frame.response(popped.messages().isEmpty() ? Result.POLL_ENDED : Result.OK)
                .with("popTime", popped.popMillis())
                .with("invisibleTime", wanted.invisibleMillis())
                .with("reviveQid", wanted.inOrder() ? IN_ORDER : 0)
                .with("restNum", popped.readyCount());
        List<MessageRecord> records = new ArrayList<>(popped.messages().size());
        Map<String, List<Long>> offsets = new LinkedHashMap<>();
        for (Popped.Leased leased : popped.messages()) {
            records.add(recordOf(leased));
            boolean isRetry = leased.message().topic().startsWith(OwnTopics.NAMES.retryPrefix());
            offsets.computeIfAbsent((isRetry ? "1 " : "0 ") + leased.receipt().partition(), queue -> new ArrayList<>())
                    .add(leased.receipt().offset());
        }
        StringJoiner lowest = new StringJoiner(";");
        StringJoiner all = new StringJoiner(";");
        offsets.forEach((queue, list) -> {
            lowest.add(queue + " " + Collections.min(list));
            all.add(list.stream().map(String::valueOf).collect(Collectors.joining(",", queue + " ", "")));
        });
        if (!records.isEmpty()) {
            response.with("startOffsetInfo", lowest).with("msgOffsetInfo", all);
        }
        request.answer(response, records);
        request.server().pulled.add(records.size(), request.server().engine.uptimeMillis());
    }

    private MessageRecord recordOf(Popped.Leased leased) {
        MessageMetadata metadata = Translation.metadataOf(request.server().engine, leased.message());
        Properties properties = metadata.properties();
        int retries = leased.attempt() - 1;
        if (retries != metadata.retries() || properties.get(RECEIPT) != null) {
            metadata = metadata.with(properties.without(RECEIPT), retries);
        }
        return caller.recordOf(leased.message(), metadata);
    }
}
