package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.AckMessageEntry;
import apache.rocketmq.v2.AckMessageRequest;
import apache.rocketmq.v2.AckMessageResponse;
import apache.rocketmq.v2.AckMessageResultEntry;
import apache.rocketmq.v2.ChangeInvisibleDurationRequest;
import apache.rocketmq.v2.ChangeInvisibleDurationResponse;
import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.ForwardMessageToDeadLetterQueueRequest;
import apache.rocketmq.v2.ForwardMessageToDeadLetterQueueResponse;
import apache.rocketmq.v2.Status;
import com.google.protobuf.Duration;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.pop.Receipt;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.connection.Subscription;
import dev.braidmq.rocketmq.consumer.FilteredPop;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.grpc.call.Failure;
import org.jspecify.annotations.Nullable;

/** What a consumer does with a message's receipt handle: acknowledge it, change its invisibility, or give it up. */
final class Receipts {
    private static final Status STALE = Failure.status(
            Code.INVALID_RECEIPT_HANDLE, "the receipt handle has expired or was replaced, so the message comes again");

    private Receipts() {}

    static void acknowledge(Call call, AckMessageRequest request) {
        String group = Names.group(request.getGroup());
        String topic = Names.topic(request.getTopic());
        if (request.getEntriesCount() == 0) {
            throw new Failure(Code.BAD_REQUEST, "the request has no receipt handle");
        }
        AckMessageResponse.Builder response = AckMessageResponse.newBuilder();
        int doneCount = 0;
        for (AckMessageEntry entry : request.getEntriesList()) {
            Receipt receipt = receiptOf(entry.getReceiptHandle());
            boolean isDone =
                    receipt != null && call.session().pops().acknowledge(group, topic, receipt) != Pops.Outcome.STALE;
            doneCount += isDone ? 1 : 0;
            response.addEntries(AckMessageResultEntry.newBuilder()
                    .setMessageId(entry.getMessageId())
                    .setReceiptHandle(entry.getReceiptHandle())
                    .setStatus(isDone ? Failure.OK : STALE));
        }
        boolean areAlike = doneCount == 0 || doneCount == request.getEntriesCount();
        response.setStatus(
                areAlike
                        ? response.getEntries(0).getStatus()
                        : Failure.status(Code.MULTIPLE_RESULTS, "see each entry"));
        call.answer(response.build());
    }

    /** The Java client takes the handle of any response for the message's, so a refusal gives the old one back. */
    static void changeInvisibility(Call call, ChangeInvisibleDurationRequest request) {
        ChangeInvisibleDurationResponse.Builder response = ChangeInvisibleDurationResponse.newBuilder()
                .setStatus(STALE)
                .setReceiptHandle(request.getReceiptHandle());
        try {
            String group = Names.group(request.getGroup());
            String topic = Names.topic(request.getTopic());
            long millis = invisibility(request.getInvisibleDuration(), 0);
            Receipt old = receiptOf(request.getReceiptHandle());
            Receipt next = old == null ? null : call.session().pops().changeInvisibility(group, topic, old, millis);
            if (next != null) {
                response.setStatus(Failure.OK).setReceiptHandle(handleOf(next));
            }
        } catch (Failure failure) {
            response.setStatus(failure.toStatus());
        } catch (Refusal refusal) {
            response.setStatus(Failure.of(refusal).toStatus());
        }
        call.answer(response.build());
    }

    /**
     * A FIFO consumer asks for this until it hears OK, and does nothing else with its batch meanwhile. So that is also the
     * answer to a stale handle, whose message simply comes again.
     */
    static void deadLetter(Call call, ForwardMessageToDeadLetterQueueRequest request) {
        Receipt receipt = receiptOf(request.getReceiptHandle());
        if (receipt == null) {
            throw new Failure(Code.INVALID_RECEIPT_HANDLE, "that is no receipt handle");
        }
        FilteredPop reader = new FilteredPop(call.server().engine, Subscription.ALL.filter(), () -> true);
        call.when(
                call.session()
                        .pops()
                        .deadLetter(Names.group(request.getGroup()), Names.topic(request.getTopic()), receipt, reader),
                outcome -> call.answer(ForwardMessageToDeadLetterQueueResponse.newBuilder()
                        .setStatus(Failure.OK)
                        .build()));
    }

    static long invisibility(Duration duration, long minMillis) {
        long millis = Times.millis(duration);
        if (millis < minMillis || millis > Pops.MAX_INVISIBLE_MILLIS) {
            throw new Failure(
                    Code.ILLEGAL_INVISIBLE_TIME,
                    "the invisibility time must be from " + minMillis + " to " + Pops.MAX_INVISIBLE_MILLIS + " ms");
        }
        return millis;
    }

    static String handleOf(Receipt receipt) {
        return (receipt.isRetry() ? "1 " : "0 ") + receipt.partition() + " " + receipt.offset() + " "
                + receipt.popMillis();
    }

    private static @Nullable Receipt receiptOf(String handle) {
        String[] parts = handle.split(" ", 5);
        try {
            return parts.length != 4
                    ? null
                    : new Receipt(
                            parts[0].equals("1"),
                            Integer.parseInt(parts[1]),
                            Long.parseLong(parts[2]),
                            Long.parseLong(parts[3]));
        } catch (NumberFormatException e) {
            return null;
        }
    }
}
