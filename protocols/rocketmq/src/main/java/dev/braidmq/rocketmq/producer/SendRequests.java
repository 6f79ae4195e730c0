package dev.braidmq.rocketmq.producer;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.session.Session;
import dev.braidmq.rocketmq.admin.RouteRequests;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.consumer.RetryRequests;
import dev.braidmq.rocketmq.message.Delays;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.HostAddress;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.Properties;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import dev.braidmq.rocketmq.wire.SendHeader;
import dev.braidmq.rocketmq.wire.SentMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Sending: one message or a batch, at once, after a delay, or as the first half of a transaction. */
public final class SendRequests {

    private static final int SEND_BATCH = 320;
    private static final long FIRST_CHECK_MILLIS = 6000;
    private static final int COMMIT = 8;
    private static final int ROLLBACK = 12;

    /** It leaves room for what a retry or a check-back adds. */
    public static final int MAX_PROPERTY_BYTES = Properties.MAX_BYTES - 512;

    private SendRequests() {}

    public static void addTo(Requests table) {
        table.addSend(10, SendRequests::send);
        table.addSend(310, SendRequests::send);
        table.addSend(SEND_BATCH, SendRequests::send);
        table.addByLocator(37, SendRequests::endTransaction);
    }

    private static void send(Request request) {
        Frame frame = request.frame();
        SendHeader header = SendHeader.of(frame);
        Engine engine = request.server().engine;
        Admission admission = engine.admit(Admission.Work.PUBLISH);
        if (admission.refuses()) {
            throw new Rejection(Result.UNAVAILABLE, admission.reason() + ", and takes no messages for now");
        }
        if (header.topic().equals(RouteRequests.TEMPLATE_TOPIC)) {
            throw Rejection.badMessage(header.topic() + " is only a template for new topics; send to another");
        }
        List<SentMessage> messages = header.isBatch() || frame.code() == SEND_BATCH
                ? SentMessage.readBatch(frame.body())
                : List.of(new SentMessage(header.flag(), header.properties(), frame.body()));
        Optional<String> deadLetters = RetryRequests.deadLetterTopicFor(request, header);
        long delayMillis = deadLetters.isPresent() ? 0 : Delays.of(header.properties(), engine.nowMillis());
        String owner = ownerOf(header, messages.size(), delayMillis);
        List<Envelope> envelopes = new ArrayList<>(messages.size());
        for (SentMessage message : messages) {
            envelopes.add(envelopeOf(request, header, message, owner != null));
        }
        String topic = deadLetters.orElse(header.topic());
        try (TopicBatch batch = request.session().batches().begin(topic, header.queuesIfNew())) {
            int queue = queueOf(request.session(), topic, header);
            for (int i = 0; i < messages.size(); i++) {
                batch.add(envelopes.get(i), messages.get(i).body());
            }
            if (header.retries() > 0 || RetryRequests.isToRetryTopic(header)) {
                batch.markAsRetries();
            }
            TopicBatch.Receipt receipt =
                    owner == null ? batch.commitTo(queue, delayMillis) : prepare(request, header, batch, queue, owner);
            request.server().sent.add(messages.size(), engine.uptimeMillis());
            request.answer(responseFor(request, header, receipt, messages.size()));
        }
    }

    /** Returns the producer group of a half message, or null for any other. */
    private static @Nullable String ownerOf(SendHeader header, int count, long delayMillis) {
        // Older consumers leave the mark on a message that they send to their retry topic.
        if (!Boolean.parseBoolean(header.properties().get(Properties.TRANSACTIONAL)) || header.retries() > 0) {
            return null;
        }
        if (count > 1 || delayMillis > 0) {
            throw Rejection.badMessage("a transactional message can be neither delayed nor in a batch");
        }
        return header.properties().get("PGROUP", header.producerGroup());
    }

    /** The sender may not have sent a heartbeat yet, and has to be found for the check-back. */
    private static TopicBatch.Receipt prepare(
            Request request, SendHeader header, TopicBatch batch, int queue, String owner) {
        long immuneMillis = Delays.seconds(header.properties(), "CHECK_IMMUNITY_TIME_IN_SECONDS");
        request.caller().produceFor(owner);
        return batch.prepare(queue, owner, immuneMillis > 0 ? immuneMillis : FIRST_CHECK_MILLIS);
    }

    private static Envelope envelopeOf(Request request, SendHeader header, SentMessage message, boolean transactional) {
        int maxBytes = request.server().options.maxBodyBytes();
        if (message.body().remaining() > maxBytes) {
            throw Rejection.badMessage("a message's body may have at most " + maxBytes + " bytes (--max-message-size)");
        }
        // A consumer that sends the message on must not repeat these instructions by accident.
        Properties properties = message.properties().without(Delays.LEVEL).without(Properties.TRANSACTIONAL);
        properties = ReplyRequests.expectReply(request, properties);
        ByteBuffer propertyBytes = properties.toBytes();
        if (propertyBytes.remaining() > (header.retries() > 0 ? Properties.MAX_BYTES : MAX_PROPERTY_BYTES)) {
            throw Rejection.badMessage("a message's properties may have at most " + MAX_PROPERTY_BYTES + " bytes");
        }
        MessageMetadata metadata = new MessageMetadata(
                message.flag(),
                (header.systemFlags() & MessageMetadata.COMPRESSION) | (transactional ? MessageMetadata.COMMITTED : 0),
                header.bornMillis(),
                request.caller().connection.addresses.bornHost(),
                header.retries(),
                MessageMetadata.crcOf(message.body()),
                propertyBytes);
        return RocketMqDialect.envelope(metadata, properties);
    }

    /**
     * A producer that found no route goes by the number of queues that it asked for, until it next looks. The topic may
     * have been made with fewer meanwhile. A negative queue leaves the choice to the broker.
     */
    private static int queueOf(Session session, String topic, SendHeader header) {
        int count = session.partitions().shape(topic).orElseThrow().partitions();
        if (header.queue() < 0) {
            return Math.floorMod(header.properties().text().hashCode(), count);
        }
        return header.queue() < header.queuesIfNew() ? header.queue() % count : header.queue();
    }

    private static Frame responseFor(Request request, SendHeader header, TopicBatch.Receipt receipt, int count) {
        HostAddress host = request.caller().connection.addresses.storeHost();
        StringJoiner ids = new StringJoiner(",");
        for (int i = 0; i < count; i++) {
            ids.add(host.offsetId(receipt.locator(i)));
        }
        Frame response = Frame.ok()
                .with("msgId", ids)
                .with("queueId", receipt.partition())
                .with("queueOffset", receipt.offset())
                .with(Properties.REGION, Properties.DEFAULT_REGION)
                .with("TRACE_ON", true);
        String uniqueKey = header.properties().get(Properties.UNIQUE_KEY);
        String delayed = receipt.recallHandle();
        if (delayed != null && count == 1 && !RetryRequests.isToRetryTopic(header)) {
            String id = uniqueKey == null ? ids.toString() : uniqueKey;
            response.with("recallHandle", new RecallHandle(header.topic(), delayed, id).text());
        }
        return uniqueKey == null ? response : response.with("transactionId", uniqueKey);
    }

    /** Any other outcome means that the producer does not know yet. */
    private static void endTransaction(Request request) {
        Frame frame = request.frame();
        int outcome = frame.integer("commitOrRollback");
        if (outcome != COMMIT && outcome != ROLLBACK) {
            request.answerOk();
            return;
        }
        request.when(
                request.session()
                        .prepared()
                        .resolve(frame.number("commitLogOffset"), frame.text("producerGroup"), outcome == COMMIT),
                resolved -> request.answer(
                        resolved ? Frame.ok() : Frame.response(Result.ERROR).remark("that transaction has ended")));
    }
}
