package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.EndTransactionRequest;
import apache.rocketmq.v2.EndTransactionResponse;
import apache.rocketmq.v2.Message;
import apache.rocketmq.v2.MessageType;
import apache.rocketmq.v2.RecallMessageRequest;
import apache.rocketmq.v2.RecallMessageResponse;
import apache.rocketmq.v2.SendMessageRequest;
import apache.rocketmq.v2.SendMessageResponse;
import apache.rocketmq.v2.SendResultEntry;
import apache.rocketmq.v2.SystemProperties;
import apache.rocketmq.v2.TransactionResolution;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.delay.Recall;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.grpc.call.Failure;
import dev.braidmq.rocketmq.message.Delays;
import dev.braidmq.rocketmq.producer.RecallHandle;
import dev.braidmq.rocketmq.wire.Rejection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Sending: at once, in a message group, after a delay, or as the first half of a transaction; and taking that back. */
final class Sends {
    private static final long FIRST_CHECK_MILLIS = 6000;

    private final Telemetry telemetry;
    private final Random random = new Random(0);

    Sends(Telemetry telemetry) {
        this.telemetry = telemetry;
    }

    /** The messages of one request go to one partition, together or not at all. */
    void send(Call call, SendMessageRequest request) {
        Engine engine = call.server().engine;
        Admission admission = engine.admit(Admission.Work.PUBLISH);
        if (admission.refuses()) {
            throw new Failure(Code.INTERNAL_SERVER_ERROR, admission.reason() + ", and takes no messages for now");
        } else if (request.getMessagesCount() == 0) {
            throw new Failure(Code.MESSAGE_CORRUPTED, "the request has no message");
        }
        String topic = Names.topic(request.getMessages(0).getTopic());
        SystemProperties first = request.getMessages(0).getSystemProperties();
        List<IncomingMessage> messages = messagesOf(call, topic, request);
        MessageType type = messages.get(0).type();
        TopicBatch.Receipt receipt;
        try (TopicBatch batch = call.session().batches().begin(topic, Routes.QUEUES_IF_NEW)) {
            messages.forEach(message -> batch.add(message.envelope(), message.body()));
            int partition = partitionOf(call.session(), topic, first.getMessageGroup());
            if (type == MessageType.TRANSACTION) {
                telemetry.produceFor(call, topic);
                long millis = Math.min(Times.millis(first.getOrphanedTransactionRecoveryDuration()), Delays.MAX_MILLIS);
                receipt = batch.prepare(partition, topic, millis > 0 ? millis : FIRST_CHECK_MILLIS);
            } else {
                receipt = batch.commitTo(partition, messages.get(0).delayMillis());
            }
        }
        call.server().sent.add(messages.size(), engine.uptimeMillis());
        call.answer(responseFor(request, type, receipt));
    }

    /** The topic owns its transactions, since these clients have no producer groups. */
    static void endTransaction(Call call, EndTransactionRequest request) {
        String topic = Names.topic(request.getTopic());
        boolean commits = request.getResolution() == TransactionResolution.COMMIT;
        if (!commits && request.getResolution() != TransactionResolution.ROLLBACK) {
            call.answer(
                    EndTransactionResponse.newBuilder().setStatus(Failure.OK).build());
            return;
        }
        CompletableFuture<Boolean> resolved;
        try {
            resolved = call.session()
                    .prepared()
                    .resolve(Long.parseUnsignedLong(request.getTransactionId(), 16), topic, commits);
        } catch (NumberFormatException | Refusal e) {
            if (e instanceof Refusal refusal && refusal.kind() != Refusal.Kind.NOT_FOUND) {
                throw refusal;
            }
            throw new Failure(Code.INVALID_TRANSACTION_ID, "no transaction has that id", e);
        }
        call.when(resolved, wasOpen -> {
            if (!wasOpen) {
                throw new Failure(Code.INVALID_TRANSACTION_ID, "that transaction has ended");
            }
            call.answer(
                    EndTransactionResponse.newBuilder().setStatus(Failure.OK).build());
        });
    }

    static String transactionId(long locator) {
        return Long.toHexString(locator);
    }

    static void recall(Call call, RecallMessageRequest request) {
        RecallHandle handle;
        try {
            handle = RecallHandle.parse(request.getRecallHandle());
        } catch (Rejection e) {
            throw new Failure(Code.BAD_REQUEST, String.valueOf(e.getMessage()), e);
        }
        if (!handle.topic().equals(Names.topic(request.getTopic()))) {
            throw new Failure(Code.BAD_REQUEST, "the recall handle is that of another topic");
        }
        call.when(call.session().batches().recall(handle.topic(), handle.delayed()), recall -> {
            if (recall == Recall.TOO_LATE) {
                throw new Failure(Code.BAD_REQUEST, "the message is due, so it is too late to recall it");
            }
            call.answer(RecallMessageResponse.newBuilder()
                    .setStatus(Failure.OK)
                    .setMessageId(handle.messageId())
                    .build());
        });
    }

    private static List<IncomingMessage> messagesOf(Call call, String topic, SendMessageRequest request) {
        List<MessageType> accepted = Routes.typesOf(call.session(), topic);
        String group = request.getMessages(0).getSystemProperties().getMessageGroup();
        List<IncomingMessage> messages = new ArrayList<>(request.getMessagesCount());
        long sizeBytes = 0;
        for (Message sent : request.getMessagesList()) {
            IncomingMessage message = IncomingMessage.of(call, sent);
            sizeBytes += message.body().remaining();
            boolean mustBeAlone = message.type() == MessageType.DELAY || message.type() == MessageType.TRANSACTION;
            if (!accepted.contains(message.type())) {
                throw new Failure(
                        Code.MESSAGE_PROPERTY_CONFLICT_WITH_TYPE,
                        "the message's type " + message.type() + " does not match the topic's " + accepted);
            } else if (!sent.getTopic().getName().equals(topic)
                    || !sent.getSystemProperties().getMessageGroup().equals(group)
                    || (mustBeAlone && request.getMessagesCount() > 1)) {
                throw new Failure(
                        Code.MESSAGE_CORRUPTED,
                        "a batch must have one topic and one message group, and no delayed or transactional message");
            } else if (sizeBytes > call.server().options.maxBodyBytes()) {
                throw new Failure(
                        Code.PAYLOAD_TOO_LARGE, "a batch's bodies must together be within --max-message-size");
            }
            messages.add(message);
        }
        return messages;
    }

    /** A message group goes where a remoting producer's selector by hash would send it. Other messages are scattered. */
    private int partitionOf(Session session, String topic, String group) {
        int count = session.partitions().shape(topic).orElseThrow().partitions();
        return group.isEmpty() ? random.nextInt(count) : Math.abs(group.hashCode() % count);
    }

    private static SendMessageResponse responseFor(
            SendMessageRequest request, MessageType type, TopicBatch.Receipt receipt) {
        SendMessageResponse.Builder response = SendMessageResponse.newBuilder().setStatus(Failure.OK);
        for (int i = 0; i < request.getMessagesCount(); i++) {
            String id = request.getMessages(i).getSystemProperties().getMessageId();
            String recallHandle = receipt.recallHandle();
            response.addEntries(SendResultEntry.newBuilder()
                    .setStatus(Failure.OK)
                    .setMessageId(id)
                    .setOffset(receipt.offset() + i)
                    .setTransactionId(type == MessageType.TRANSACTION ? transactionId(receipt.locator()) : "")
                    .setRecallHandle(
                            recallHandle == null
                                    ? ""
                                    : new RecallHandle(
                                                    request.getMessages(i)
                                                            .getTopic()
                                                            .getName(),
                                                    recallHandle,
                                                    id)
                                            .text()));
        }
        return response.build();
    }
}
