package dev.braidmq.rocketmq.connection;

import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.message.Message;
import dev.braidmq.net.Outbox;
import dev.braidmq.net.PlainSource;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.FrameReader;
import dev.braidmq.rocketmq.wire.MessageRecord;
import dev.braidmq.rocketmq.wire.Rejection;
import io.netty.util.concurrent.Future;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Puts one connection's frames in its outbox, behind the commit of all that was done before them. */
public final class Output {
    private static final int MAX_QUESTIONS = 16;
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(30);

    /** An operator's request that was passed on to this client. */
    private record Question(Request asker, Future<?> timer) {}

    private final RocketMqConnection connection;
    private final Outbox outbox;
    private final Map<Integer, Question> questions = new HashMap<>(0);
    private int lastOpaque;

    Output(RocketMqConnection connection) {
        this.connection = connection;
        this.outbox = connection.outbox();
    }

    /** Sends a frame whose body is its own followed by messages. Bodies beyond the outbox's share are streamed. */
    public void send(Frame frame, List<MessageRecord> records) {
        ByteBuffer body = frame.body();
        long size = body.remaining();
        for (MessageRecord record : records) {
            size += record.sizeBytes();
        }
        byte[] head = connection.server.writer.head(frame, (int) size);
        if (head.length + size > FrameReader.MAX_FRAME_BYTES) {
            throw Rejection.error("the answer has " + size + " bytes, which is more than a RocketMQ frame holds");
        }
        boolean whole = outbox.mayHold((int) size)
                && records.stream().allMatch(record -> record.message().body() != null);
        outbox.buffer(head.length + (whole ? (int) size : body.remaining()))
                .writeBytes(head)
                .writeBytes(body);
        for (MessageRecord record : records) {
            record.writeHead(outbox.buffer(record.headBytes()));
            writeBody(record.message(), whole);
            record.writeTail(outbox.buffer(record.tailBytes()));
        }
    }

    /** Returns a request that the client is to answer. */
    public Frame question(int code) {
        return Frame.request(code, ++lastOpaque);
    }

    /** Asks the client a {@link #question}, and passes its answer on as that to another's request. */
    public void relay(Frame question, List<MessageRecord> records, Request asker) {
        if (questions.size() == MAX_QUESTIONS || !outbox.hasRoom()) {
            throw Rejection.error("that client is not taking what it is sent; try again later");
        }
        send(question, records);
        int opaque = question.opaque();
        Future<?> timer = connection.schedule(ANSWER_TIMEOUT, () -> giveUp(opaque));
        questions.put(opaque, new Question(asker.stub(), timer));
        asker.caller().connection.countRelayed(1);
    }

    /** Hears a response from the client. */
    void answered(Frame response) {
        Question question = questions.remove(response.opaque());
        if (question != null) {
            question.timer.cancel(false);
            question.asker.caller().connection.countRelayed(-1);
            boolean full = question.asker.caller().connection.outbox().isOverfull();
            question.asker.attempt(() -> question.asker.answer(
                    full ? Rejection.error("too many answers are unread").toResponse() : response));
        }
    }

    void close() {
        List.copyOf(questions.keySet()).forEach(this::giveUp);
    }

    private void giveUp(int opaque) {
        answered(Rejection.error("that client did not answer").toResponse().answering(Frame.request(0, opaque)));
    }

    private void writeBody(Message message, boolean mayHold) {
        ByteBuffer body = message.body();
        if (mayHold && body != null) {
            outbox.buffer(body.remaining()).writeBytes(body.duplicate());
        } else {
            BodyStream stream = connection.server.engine.openBody(message, outbox::send);
            outbox.stream(new PlainSource(stream::hasNext, stream::next, stream::close), message.bodyBytes());
        }
    }
}
