package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.FilterExpression;
import apache.rocketmq.v2.FilterType;
import apache.rocketmq.v2.Message;
import apache.rocketmq.v2.ReceiveMessageRequest;
import apache.rocketmq.v2.ReceiveMessageResponse;
import apache.rocketmq.v2.Resource;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.pop.PopRequest;
import dev.braidmq.engine.pop.Popped;
import dev.braidmq.engine.pop.Receipt;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.connection.Subscription;
import dev.braidmq.rocketmq.consumer.FilteredPop;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.grpc.call.Failure;
import dev.braidmq.rocketmq.wire.Rejection;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Receiving: a long poll for messages, which then stay invisible until they are acknowledged or their time is up. */
final class Receives {
    private static final Logger LOG = LoggerFactory.getLogger(Receives.class);

    static final long MAX_WAIT_MILLIS = 20_000;

    /** A push consumer names no time. Its leases are renewed while it is connected. */
    private static final long RENEWED_MILLIS = 60_000;

    /** The answer leaves this long before the client would give up, or after half of its time. */
    private static final long DEADLINE_MARGIN_MILLIS = 1000;

    /** How long it waits for a topic that has yet to be made, before the client asks again. */
    private static final long NO_TOPIC_WAIT_MILLIS = 500;

    private static final int MAX_BATCH_BYTES = 256 << 10;

    /** Beyond this, what compressed bodies have grown to must fit in the connection's share. */
    private static final int MAX_INFLATED_BYTES = 2 * MAX_BATCH_BYTES;

    private static final int MAX_ATTEMPT_ID_LENGTH = 256;

    private final WholeBodies bodies;
    private final OutgoingMessages outgoing;

    Receives(WholeBodies bodies, OutgoingMessages outgoing) {
        this.bodies = bodies;
        this.outgoing = outgoing;
    }

    /** As in RocketMQ's proxy, the queue that is named does not matter: a client would wait at each in turn. */
    void receive(Call call, ReceiveMessageRequest request) {
        Resource topic = request.getMessageQueue().getTopic();
        PopRequest pop = popOf(call, request);
        Subscription subscription = subscriptionOf(request.getFilterExpression());
        call.hold(subscription.heldBytes() + topic.getSerializedSize());
        call.onHurry(() -> answerNothing(call));
        if (call.session().partitions().shape(pop.topic()).isEmpty()) {
            Routes.shapeOf(call.session(), pop.topic());
            Duration wait = Duration.ofMillis(Math.min(pop.waitMillis(), NO_TOPIC_WAIT_MILLIS));
            Future<?> timer = call.after(wait, () -> answerNothing(call));
            call.onEnd(() -> timer.cancel(false));
            return;
        }
        CompletableFuture<Popped> result = call.session()
                .pops()
                .pop(pop, new FilteredPop(call.server().engine, subscription.filter(), call::hasRoom));
        call.onEnd(() -> result.cancel(false));
        call.when(result, popped -> new Answer(call, pop, topic).begin(popped));
    }

    static Subscription subscriptionOf(FilterExpression filter) {
        try {
            return Subscription.of(
                    filter.getType() == FilterType.SQL ? "SQL92" : Subscription.TAG, filter.getExpression(), 0, null);
        } catch (Rejection e) {
            throw new Failure(Code.ILLEGAL_FILTER_EXPRESSION, String.valueOf(e.getMessage()), e);
        }
    }

    private static PopRequest popOf(Call call, ReceiveMessageRequest request) {
        String group = Names.group(request.getGroup());
        if (request.getBatchSize() < 1 || request.getAttemptId().length() > MAX_ATTEMPT_ID_LENGTH) {
            throw new Failure(Code.BAD_REQUEST, "the batch size must be at least 1, and the attempt's id short");
        }
        long askedMillis =
                request.hasLongPollingTimeout() ? Times.millis(request.getLongPollingTimeout()) : MAX_WAIT_MILLIS;
        long remainingMillis = call.remainingMillis();
        long allowedMillis = Math.max(remainingMillis - DEADLINE_MARGIN_MILLIS, remainingMillis / 2);
        return new PopRequest(
                group,
                Names.topic(request.getMessageQueue().getTopic()),
                PopRequest.ANY_PARTITION,
                request.getBatchSize(),
                MAX_BATCH_BYTES,
                request.getAutoRenew() ? RENEWED_MILLIS : Receipts.invisibility(request.getInvisibleDuration(), 1),
                Math.max(0, Math.min(askedMillis, allowedMillis)),
                ClientSettings.isFifo(call.session(), group),
                false,
                0,
                request.getAttemptId().isEmpty() ? null : request.getAttemptId(),
                request.getAutoRenew() ? call.clientId() : null);
    }

    private static void answerNothing(Call call) {
        call.answer(ReceiveMessageResponse.newBuilder()
                .setStatus(Failure.status(Code.MESSAGE_NOT_FOUND, "no new message"))
                .build());
    }

    /** Sends what one pop has leased. Whatever it does not send becomes visible again when the call ends. */
    private final class Answer {
        private final Call call;
        private final PopRequest pop;
        private final Resource topic;
        private final List<Receipt> receipts = new ArrayList<>();
        private final List<Integer> attempts = new ArrayList<>();
        private int sentCount;

        Answer(Call call, PopRequest pop, Resource topic) {
            this.call = call;
            this.pop = pop;
            this.topic = topic;
        }

        /** A message that is too large for any client keeps its lease, so that it ends among the dead letters. */
        void begin(Popped popped) {
            List<TopicMessage> messages = new ArrayList<>();
            int maxBytes = call.server().options.maxBodyBytes();
            for (Popped.Leased leased : popped.messages()) {
                if (leased.message().message().bodyBytes() <= maxBytes) {
                    messages.add(leased.message());
                    receipts.add(leased.receipt());
                    attempts.add(leased.attempt());
                } else {
                    tooLarge(leased.receipt());
                }
            }
            if (popped.messages().isEmpty()) {
                answerNothing(call);
            } else if (messages.isEmpty()) {
                throw new Failure(
                        Code.MESSAGE_BODY_TOO_LARGE,
                        "a message has more than " + maxBytes + " bytes, which is too many for RocketMQ's clients");
            } else {
                call.onEnd(this::giveBackRest);
                call.onEnd(bodies.load(call, messages, this::send));
            }
        }

        /** Nobody will acknowledge it, so it must not be renewed. */
        private void tooLarge(Receipt receipt) {
            call.session().pops().changeInvisibility(pop.group(), pop.topic(), receipt, pop.invisibleMillis());
        }

        private void send(List<TopicMessage> messages) {
            if (!call.isOpen() || call.connection().outbox().isExhausted()) {
                throw new Failure(Code.TOO_MANY_REQUESTS, "the broker's clients have too much output to read");
            }
            long grownBytes = 0;
            while (sentCount < messages.size() && grownBytes <= MAX_INFLATED_BYTES) {
                TopicMessage stored = messages.get(sentCount);
                Message.Builder message = outgoing.of(call, stored, topic);
                grownBytes += message.getBody().size() - stored.message().bodyBytes();
                if (grownBytes > MAX_INFLATED_BYTES && sentCount > 0) {
                    break;
                } else if (grownBytes > MAX_INFLATED_BYTES) {
                    call.requireRoom(grownBytes);
                }
                if (sentCount == 0) {
                    call.send(ReceiveMessageResponse.newBuilder()
                            .setStatus(Failure.OK)
                            .build());
                }
                message.getSystemPropertiesBuilder()
                        .setReceiptHandle(Receipts.handleOf(receipts.get(sentCount)))
                        .setDeliveryAttempt(attempts.get(sentCount))
                        .setInvisibleDuration(Times.duration(pop.invisibleMillis()));
                call.send(
                        ReceiveMessageResponse.newBuilder().setMessage(message).build());
                sentCount++;
            }
            Engine engine = call.server().engine;
            call.server().pulled.add(sentCount, engine.uptimeMillis());
            call.answer(ReceiveMessageResponse.newBuilder()
                    .setDeliveryTimestamp(Times.timestamp(engine.nowMillis()))
                    .build());
        }

        private void giveBackRest() {
            try {
                if (sentCount < receipts.size()) {
                    call.session()
                            .pops()
                            .giveBack(pop.group(), pop.topic(), receipts.subList(sentCount, receipts.size()));
                }
            } catch (Refusal e) {
                LOG.debug("The topic or the right to it has gone, so its leases are left to run out", e);
            }
        }
    }
}
