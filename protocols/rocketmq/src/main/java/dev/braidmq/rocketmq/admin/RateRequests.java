package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.stats.RecentCounts.Sum;
import dev.braidmq.engine.stats.RecentCounts.Window;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** How many messages a topic has got, and a group been handed, in the last minute, hour and day. */
public final class RateRequests {
    private RateRequests() {}

    public static void addTo(Requests table) {
        table.add(315, RateRequests::statistics);
    }

    /** Counts a topic's recent messages by their times, so a restart changes nothing. Removed ones are left out. */
    static CompletableFuture<Sum> arrivals(Request request, String topic, Window window) {
        Partitions partitions = request.session().partitions();
        Arrivals arrivals =
                new Arrivals(partitions, topic, request.server().engine.nowMillis(), window);
        CompletableFuture<?> counted = CompletableFuture.completedFuture(null);
        int count = partitions.shape(topic).map(TopicShape::partitions).orElse(0);
        for (int next = 0; next < count; next++) {
            int queue = next;
            counted = counted.thenCompose(before -> arrivals.add(queue));
        }
        return counted.thenApply(done -> arrivals.sum());
    }

    private static void statistics(Request request) {
        Function<Window, CompletableFuture<Sum>> sums = sumsOf(
                request, request.frame().text("statsName"), request.frame().text("statsKey"));
        ObjectNode body = Json.object();
        request.whenListed(
                CompletableFuture.allOf(
                        sums.apply(Window.MINUTE).thenAccept(sum -> body.set("statsMinute", describe(sum))),
                        sums.apply(Window.HOUR).thenAccept(sum -> body.set("statsHour", describe(sum))),
                        sums.apply(Window.DAY).thenAccept(sum -> body.set("statsDay", describe(sum)))),
                done -> request.answerWith(body));
    }

    private static Function<Window, CompletableFuture<Sum>> sumsOf(Request request, String name, String key) {
        if (name.equals("TOPIC_PUT_NUMS")) {
            RouteRequests.shapeOf(request.session(), key);
            return window -> arrivals(request, key, window);
        }
        if (!name.equals("GROUP_GET_NUMS")) {
            throw new Rejection(
                    Result.UNSUPPORTED,
                    "Braid keeps the statistics TOPIC_PUT_NUMS and GROUP_GET_NUMS, and not " + name);
        }
        int middle = key.lastIndexOf('@');
        if (middle < 0) {
            throw Rejection.error("write the key of GROUP_GET_NUMS as TOPIC@GROUP");
        }
        String topic = key.substring(0, middle);
        RouteRequests.shapeOf(request.session(), topic);
        return window -> CompletableFuture.completedFuture(
                request.session().offsets().deliveries(key.substring(middle + 1), topic, window));
    }

    private static ObjectNode describe(Sum sum) {
        return Json.object().put("sum", sum.messages()).put("tps", sum.perSecond());
    }

    /** One window's messages, gathered queue by queue. */
    private static final class Arrivals {
        private final Partitions partitions;
        private final String topic;
        private final long nowMillis;
        private final long fromMillis;
        private long messages;

        /** The window's start, or the time of the first message if the topic has none from before. */
        private long oldestMillis;

        Arrivals(Partitions partitions, String topic, long nowMillis, Window window) {
            this.partitions = partitions;
            this.topic = topic;
            this.nowMillis = nowMillis;
            this.fromMillis = nowMillis - window.millis();
            this.oldestMillis = nowMillis;
        }

        CompletableFuture<Void> add(int queue) {
            return partitions
                    .offsetAt(topic, queue, fromMillis)
                    .thenCompose(first -> {
                        Partitions.Extent extent = partitions.extent(topic, queue);
                        messages += extent.endOffset() - Math.max(first, extent.startOffset());
                        return partitions.timeAt(topic, queue, extent.startOffset());
                    })
                    .thenAccept(millis -> oldestMillis = millis == 0 ? oldestMillis : Math.min(oldestMillis, millis));
        }

        Sum sum() {
            return Sum.over(nowMillis - Math.max(fromMillis, oldestMillis), messages);
        }
    }
}
