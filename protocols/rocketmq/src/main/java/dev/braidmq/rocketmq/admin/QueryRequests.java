package dev.braidmq.rocketmq.admin;

import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.FrameReader;
import dev.braidmq.rocketmq.wire.MessageRecord;
import dev.braidmq.rocketmq.wire.Result;
import java.util.ArrayList;
import java.util.List;

/** Looking messages up, by key and by offset id. */
public final class QueryRequests {
    private static final int MAX_RESULTS = 64;
    private static final int MAX_RESULT_BYTES = FrameReader.MAX_FRAME_BYTES - 1024;

    private QueryRequests() {}

    public static void addTo(Requests table) {
        table.add(12, QueryRequests::byKey);
        table.addByLocator(33, QueryRequests::byLocator);
    }

    /** Unique keys share the index with the others. Clients pick out the kind that they asked for. */
    private static void byKey(Request request) {
        Frame frame = request.frame();
        Partitions.KeyQuery query = new Partitions.KeyQuery(
                frame.text("key"),
                frame.number("beginTimestamp", 0),
                frame.number("endTimestamp", Long.MAX_VALUE),
                Math.min(frame.integer("maxNum", MAX_RESULTS), MAX_RESULTS));
        request.when(request.session().partitions().search(frame.text("topic"), query), found -> {
            List<MessageRecord> records = new ArrayList<>();
            long sizeBytes = 0;
            for (TopicMessage message : found) {
                MessageRecord record = request.caller().recordOf(message);
                sizeBytes += record.sizeBytes();
                if (records.isEmpty() || sizeBytes <= MAX_RESULT_BYTES) {
                    records.add(0, record);
                }
            }
            Frame response =
                    records.isEmpty() ? Frame.response(Result.NOT_FOUND).remark("no message has that key") : Frame.ok();
            // The index is written with the message, so it is never behind.
            response.with("indexLastUpdateTimestamp", request.server().engine.nowMillis());
            request.answer(response.with("indexLastUpdatePhyoffset", 0), records);
        });
    }

    private static void byLocator(Request request) {
        request.when(
                request.session().partitions().find(request.frame().number("offset")),
                message -> request.answer(Frame.ok(), List.of(request.caller().recordOf(message))));
    }
}
