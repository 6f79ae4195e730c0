package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.braidmq.engine.group.GroupStatus;
import dev.braidmq.engine.group.GroupStatus.Progress;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.stats.RecentCounts.Window;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.FrameReader;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** How far groups have come in their topics, and giving one group the offsets of another. */
public final class ProgressRequests {
    private ProgressRequests() {}

    public static void addTo(Requests table) {
        table.add(208, ProgressRequests::ofGroup);
        table.add(303, ProgressRequests::timeSpans);
        table.add(314, ProgressRequests::copy);
        table.add(317, ProgressRequests::ofAllGroups);
        table.add(343, ProgressRequests::topicsOfGroup);
    }

    /** The request names one topic, a list of them, or none for all. */
    private static void ofGroup(Request request) {
        String group = request.frame().text("consumerGroup");
        String list = request.frame().text("topicList", "");
        String named = list.isEmpty() ? request.frame().text("topic", "") : list;
        Set<String> topics = Set.copyOf(list.isEmpty() ? List.of(named) : List.of(list.split(";")));
        request.when(
                describe(
                        request.session(),
                        group,
                        byTopic(request.session(), group, topic -> named.isEmpty() || topics.contains(topic))),
                body -> request.answer(Frame.ok().body(body)));
    }

    private static void ofAllGroups(Request request) {
        Deque<String> groups = new ArrayDeque<>();
        AllGroups all = new AllGroups(request, groups);
        request.whenListed(
                request.session()
                        .groups()
                        .forEach(group -> groups.add(group.name()))
                        .thenCompose(listed -> all.describe()),
                request::answerWith);
    }

    private static void topicsOfGroup(Request request) {
        Set<String> topics = byTopic(request.session(), request.frame().text("group"), any -> true)
                .keySet();
        request.answerWith(Json.object("topicList", Json.texts(topics.stream()))
                .put("brokerAddr", request.caller().connection.addressForRoutes()));
    }

    private static void timeSpans(Request request) {
        String topic = request.frame().text("topic");
        Partitions partitions = request.session().partitions();
        int count = RouteRequests.shapeOf(request.session(), topic).partitions();
        List<Progress> queues = byTopic(request.session(), request.frame().text("group"), topic::equals)
                .getOrDefault(topic, List.of());
        long nowMillis = request.server().engine.nowMillis();
        ArrayNode spans = Json.object().arrayNode();
        List<CompletableFuture<?>> times = new ArrayList<>();
        for (int queue = 0; queue < count && partitions.shape(topic).isPresent(); queue++) {
            Partitions.Extent extent = partitions.extent(topic, queue);
            long next = queue < queues.size() ? finishedTo(queues.get(queue)) : extent.startOffset();
            ObjectNode span = spans.addObject().put("maxTimeStamp", timeOrNone(extent.lastMillis()));
            span.set("messageQueue", Json.queue(topic, queue));
            times.add(partitions
                    .timeAt(topic, queue, extent.startOffset())
                    .thenAccept(millis -> span.put("minTimeStamp", timeOrNone(millis))));
            times.add(partitions
                    .timeAt(topic, queue, Math.max(extent.startOffset(), next - 1))
                    .thenAccept(millis -> span.put("consumeTimeStamp", timeOrNone(millis))));
            times.add(partitions
                    .timeAt(topic, queue, next)
                    .thenAccept(millis -> span.put("delayTime", millis == 0 ? 0 : Math.max(0, nowMillis - millis))));
        }
        request.whenListed(allOf(times), done -> request.answerWith(Json.object("consumeTimeSpanSet", spans)));
    }

    /** Unless told that the source is offline, it leaves out topics to which that group's members no longer subscribe. */
    private static void copy(Request request) {
        Session session = request.session();
        String source = request.frame().text("srcGroup");
        String target = request.frame().text("destGroup");
        String named = request.frame().text("topic", "");
        GroupStatus status = session.groups()
                .status(source)
                .orElseThrow(() -> new Rejection(Result.NO_GROUP, "there is no group '" + source + "'"));
        boolean isOffline =
                request.frame().flag("offline", false) || status.members().isEmpty();
        Predicate<String> isRead = topic -> isOffline
                || status.members().stream().anyMatch(one -> one.expressions().containsKey(topic));
        Predicate<String> isWanted =
                topic -> named.isBlank() ? !source.equals(OwnTopics.NAMES.ownerOf(topic)) : named.equals(topic);
        Map<String, Map<Integer, Long>> offsets = new TreeMap<>();
        byTopic(session, source, isWanted.and(isRead)).values().stream()
                .flatMap(List::stream)
                .filter(queue -> queue.committed() >= 0)
                .forEach(queue -> offsets.computeIfAbsent(queue.topic(), absent -> new TreeMap<>())
                        .put(queue.partition(), queue.committed()));
        if (offsets.isEmpty()) {
            throw Rejection.error(
                    "the group '" + source + "' has no such offsets to copy; see mqadmin consumerProgress");
        }
        session.groups().open(target, offsets.keySet());
        offsets.forEach((topic, byQueue) -> session.offsets().reset(target, topic, byQueue));
        request.answerOk();
    }

    /** Returns a group's progress in those of its topics that are wanted, and that the user may see. */
    private static Map<String, List<Progress>> byTopic(Session session, String group, Predicate<String> isWanted) {
        Map<String, List<Progress>> topics = new LinkedHashMap<>();
        for (Progress queue :
                session.groups().status(group).map(GroupStatus::progress).orElse(List.of())) {
            if (isWanted.test(queue.topic())
                    && session.partitions().shape(queue.topic()).isPresent()) {
                topics.computeIfAbsent(queue.topic(), absent -> new ArrayList<>())
                        .add(queue);
            }
        }
        return topics;
    }

    /** Returns the table of a group's offsets in some topics, with the rate at which it is handed their messages. */
    private static CompletableFuture<String> describe(
            Session session, String group, Map<String, List<Progress>> topics) {
        Map<ObjectNode, ObjectNode> table = new LinkedHashMap<>();
        List<CompletableFuture<?>> times = new ArrayList<>();
        topics.values().stream().flatMap(List::stream).forEach(queue -> {
            ObjectNode row = Json.object()
                    .put("brokerOffset", queue.endOffset())
                    .put("consumerOffset", finishedTo(queue))
                    .put("pullOffset", pulledTo(queue));
            table.put(Json.queue(queue.topic(), queue.partition()), row);
            times.add(session.partitions()
                    .timeAt(queue.topic(), queue.partition(), finishedTo(queue) - 1)
                    .thenAccept(millis -> row.put("lastTimestamp", millis)));
        });
        double rate = topics.keySet().stream()
                .mapToDouble(topic -> session.offsets()
                        .deliveries(group, topic, Window.MINUTE)
                        .perSecond())
                .sum();
        return allOf(times).thenApply(done -> Json.offsetTable(table, "consumeTps", rate));
    }

    private static long finishedTo(Progress queue) {
        return queue.endOffset() - queue.lag();
    }

    private static long pulledTo(Progress queue) {
        return Math.max(finishedTo(queue), queue.readTo());
    }

    private static long timeOrNone(long millis) {
        return millis == 0 ? -1 : millis;
    }

    private static CompletableFuture<Void> allOf(List<CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }

    /** The progress of many groups. Each is described in a task of its own, so that other clients are served between. */
    private static final class AllGroups {
        private final Request request;
        private final Deque<String> left;
        private final boolean onlyOrdered;
        private final ArrayNode rows = Json.object().arrayNode();
        private long lag;
        private long inFlight;
        private long characters;

        AllGroups(Request request, Deque<String> left) {
            this.request = request;
            this.left = left;
            this.onlyOrdered = request.frame().flag("isOrder", false);
        }

        CompletableFuture<ObjectNode> describe() {
            CompletableFuture<ObjectNode> body = new CompletableFuture<>();
            goOn(body);
            return body;
        }

        @SuppressWarnings("FutureReturnValueIgnored") // Every failure goes to the body.
        private void goOn(CompletableFuture<ObjectNode> body) {
            String group = left.poll();
            if (group == null) {
                body.complete(Json.object("consumeStatsList", rows)
                        .put("brokerAddr", request.caller().connection.addressForRoutes())
                        .put("totalDiff", lag)
                        .put("totalInflightDiff", inFlight));
            } else if (characters > FrameReader.MAX_FRAME_BYTES) {
                body.completeExceptionally(
                        Rejection.error("the progress of all groups is more than a frame holds; ask for each group"));
            } else {
                CompletableFuture.completedFuture(group).thenCompose(this::add).whenComplete((done, failure) -> {
                    if (failure == null) {
                        request.caller().connection.schedule(Duration.ZERO, () -> goOn(body));
                    } else {
                        body.completeExceptionally(failure);
                    }
                });
            }
        }

        private CompletableFuture<Void> add(String group) {
            Session session = request.session();
            ArrayNode tables = rows.addObject().putArray(group);
            List<CompletableFuture<?>> described = new ArrayList<>();
            Predicate<String> isWanted = topic -> !onlyOrdered
                    || TopicAttributes.isOrdered(session.partitions().attributes(topic));
            byTopic(session, group, isWanted).forEach((topic, queues) -> {
                lag += queues.stream().mapToLong(Progress::lag).sum();
                inFlight += queues.stream()
                        .mapToLong(queue -> pulledTo(queue) - finishedTo(queue))
                        .sum();
                described.add(ProgressRequests.describe(session, group, Map.of(topic, queues))
                        .thenAccept(table -> {
                            characters += table.length();
                            tables.addRawValue(new RawValue(table));
                        }));
            });
            return allOf(described);
        }
    }
}
