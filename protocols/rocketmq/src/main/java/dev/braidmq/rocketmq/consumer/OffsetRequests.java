package dev.braidmq.rocketmq.consumer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Member;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Offsets: a queue's own, and those that groups have committed. */
public final class OffsetRequests {
    /** How long a queue counts as new. It covers the time that a consumer takes to hear of a new topic or queue. */
    private static final long YOUNG_MILLIS = Duration.ofMinutes(10).toMillis();

    private OffsetRequests() {}

    public static void addTo(Requests table) {
        table.add(14, OffsetRequests::committed);
        table.add(15, OffsetRequests::commit);
        table.add(29, OffsetRequests::search);
        table.add(30, request -> answer(request, extentOf(request).endOffset()));
        table.add(31, request -> answer(request, extentOf(request).startOffset()));
        table.add(32, OffsetRequests::earliestTime);
        table.add(222, OffsetRequests::reset);
    }

    static Offsets.Place placeOf(Frame frame) {
        return new Offsets.Place(frame.text("consumerGroup"), frame.text("topic"), frame.integer("queueId"));
    }

    /**
     * Without an offset, a client starts where it was told to, which by default is the end. On a young queue that would
     * skip what was sent while the client was still finding it, so there the answer is 0, as RocketMQ's is. A group
     * that has read other queues of the topic gets all that came since, which has been kept for it.
     */
    private static void committed(Request request) {
        Offsets.Place place = placeOf(request.frame());
        long offset = request.session().offsets().committed(place);
        Member member = request.caller().memberships.get(place.group());
        Frame none = Frame.response(Result.NOT_FOUND).remark("the group has no offset in this queue");
        if (offset != Offsets.NONE) {
            answer(request, offset);
        } else if (!request.frame().flag("setZeroIfNotFound", true) || (member != null && member.startsFromTime())) {
            request.answer(none);
        } else {
            long cameMillis = request.session().offsets().readingSince(place);
            boolean resumes = cameMillis != Offsets.NONE && member != null && member.startsFromLast();
            long startMillis = cameMillis != Offsets.NONE
                    ? cameMillis
                    : request.server().engine.nowMillis();
            Partitions partitions = request.session().partitions();
            request.when(
                    partitions
                            .offsetAt(place.topic(), place.partition(), startMillis - YOUNG_MILLIS)
                            .thenCompose(firstYoung -> firstYoung != 0 && resumes
                                    ? partitions.offsetAt(place.topic(), place.partition(), cameMillis)
                                    : CompletableFuture.completedFuture(firstYoung == 0 ? 0 : Offsets.NONE)),
                    start -> request.answer(
                            start == Offsets.NONE ? none : Frame.ok().with("offset", start)));
        }
    }

    private static void commit(Request request) {
        if (!request.session()
                .offsets()
                .commit(placeOf(request.frame()), request.frame().number("commitOffset"))) {
            throw Rejection.error("the group has been reset, and takes no commit until it has pulled from there");
        }
        request.answerOk();
    }

    /** The upper boundary is the last message at or before the time, and the lower the first at or after it. */
    private static void search(Request request) {
        Frame frame = request.frame();
        long millis = Math.min(frame.number("timestamp"), Long.MAX_VALUE - 1);
        int upper = frame.text("boundaryType", "").equalsIgnoreCase("upper") ? 1 : 0;
        long start = extentOf(request).startOffset();
        request.when(
                request.session().partitions().offsetAt(frame.text("topic"), frame.integer("queueId"), millis + upper),
                offset -> answer(request, Math.max(start, offset - upper)));
    }

    private static void earliestTime(Request request) {
        Frame frame = request.frame();
        long start = extentOf(request).startOffset();
        request.when(
                request.session().partitions().timeAt(frame.text("topic"), frame.integer("queueId"), start),
                millis -> request.answer(Frame.ok().with("timestamp", millis == 0 ? -1 : millis)));
    }

    /** It resets every queue to a time, or one to a time or an offset. A negative time is the end. */
    private static void reset(Request request) {
        Frame frame = request.frame();
        Offsets offsets = request.session().offsets();
        String group = frame.text("group");
        String topic = frame.text("topic");
        int queue = frame.integer("queueId", -1);
        long offset = frame.number("offset", -1);
        long millis = frame.number("timestamp", -1) < 0 ? Long.MAX_VALUE : frame.number("timestamp");
        if (request.session().groups().status(group).isEmpty()) {
            throw new Rejection(Result.NO_GROUP, "there is no group '" + group + "'");
        }
        CompletableFuture<Map<Integer, Long>> reached;
        if (queue < 0) {
            reached = offsets.resetToTime(group, topic, millis, !frame.flag("isForce", true));
        } else if (offset >= 0) {
            reached = CompletableFuture.completedFuture(offsets.reset(group, topic, Map.of(queue, offset)));
        } else {
            reached = request.session()
                    .partitions()
                    .offsetAt(topic, queue, millis)
                    .thenApply(found -> offsets.reset(group, topic, Map.of(queue, found)));
        }
        request.when(reached, byQueue -> {
            Map<ObjectNode, Long> table = new LinkedHashMap<>();
            byQueue.forEach((number, to) -> table.put(Json.queue(topic, number), to));
            request.answer(Frame.ok().body(Json.offsetTable(table)));
        });
    }

    private static Partitions.Extent extentOf(Request request) {
        Frame frame = request.frame();
        return request.session().partitions().extent(frame.text("topic"), frame.integer("queueId"));
    }

    private static void answer(Request request, long offset) {
        request.answer(Frame.ok().with("offset", offset));
    }
}
