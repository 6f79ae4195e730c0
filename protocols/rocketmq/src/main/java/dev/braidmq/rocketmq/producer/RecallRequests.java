package dev.braidmq.rocketmq.producer;

import dev.braidmq.engine.delay.Recall;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;

/** Taking back a delayed message before it is due. */
public final class RecallRequests {
    private RecallRequests() {}

    public static void addTo(Requests table) {
        table.add(370, RecallRequests::recall);
    }

    private static void recall(Request request) {
        String topic = request.frame().text("topic");
        RecallHandle handle = RecallHandle.parse(request.frame().text("recallHandle"));
        if (!handle.topic().equals(topic)) {
            throw new Rejection(Result.ILLEGAL, "that recall handle is not one of the topic '" + topic + "'");
        }
        request.when(request.session().batches().recall(topic, handle.delayed()), outcome -> {
            if (outcome == Recall.TOO_LATE) {
                throw new Rejection(Result.ILLEGAL, "that message has come due, and can no longer be recalled");
            }
            request.answer(Frame.ok().with("msgId", handle.messageId()));
        });
    }
}
