package dev.braidmq.admin.operations;

import static dev.braidmq.admin.operations.BraidApi.route;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConsumeModeJson;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.RosterScan;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.catalog.GroupView;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Roster;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** NSQ's channels and RocketMQ's consumer groups, which are listed together and acted on apart. */
final class GroupRoutes {
    private static final String CHANNEL = " /channels/{vhost}/{topic}/{name}";

    private static final String GROUP = " /groups/{vhost}/{topic}/{name}";

    private final AdminContext context;
    private final Lists lists;

    GroupRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
    }

    void addTo(Routes routes) {
        routes.addSlow(route("GET /groups"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /groups/{vhost}"), MANAGEMENT, this::list);
        routes.addSlow(route("GET /groups/{vhost}/{topic}"), MANAGEMENT, this::list);
        routes.addSlow(route("GET" + CHANNEL), MANAGEMENT, request -> one(request, GroupView.Kind.CHANNEL));
        routes.add(
                route("PUT" + CHANNEL),
                MANAGEMENT,
                request -> request.inSession(session -> {
                    long before = context.catalog().madeCount();
                    session.topics()
                            .createChannel(request.name("topic"), new Topics.Name(Form.name(request.name()), false));
                    return Response.stored(context.catalog().madeCount() > before);
                }));
        routes.add(
                route("DELETE" + CHANNEL),
                MANAGEMENT,
                request -> request.change(
                        session -> session.topics().deleteChannel(request.name("topic"), request.name())));
        routes.add(
                route("POST" + CHANNEL + "/purge"),
                MANAGEMENT,
                request -> request.inSession(session -> {
                    long before =
                            find(request, GroupView.Kind.CHANNEL).backlog().unfinished();
                    session.topics().emptyChannel(request.name("topic"), request.name());
                    return Rows.count(
                            "purged",
                            before
                                    - find(request, GroupView.Kind.CHANNEL)
                                            .backlog()
                                            .unfinished());
                }));
        routes.add(route("POST" + CHANNEL + "/pause"), MANAGEMENT, request -> setPaused(request, true));
        routes.add(route("POST" + CHANNEL + "/resume"), MANAGEMENT, request -> setPaused(request, false));

        routes.addSlow(route("GET" + GROUP), MANAGEMENT, request -> one(request, GroupView.Kind.GROUP));
        routes.add(
                route("DELETE" + GROUP),
                MANAGEMENT,
                request -> request.change(
                        session -> session.groups().deleteOffsets(request.name(), request.name("topic"))));
        routes.add(route("DELETE /consumer-groups/{vhost}/{name}"), MANAGEMENT, GroupRoutes::deleteGroup);
        routes.add(
                route("POST" + GROUP + "/purge"),
                MANAGEMENT,
                request -> request.inSession(session -> {
                    GroupView group = find(request, GroupView.Kind.GROUP);
                    Map<Integer, Long> ends = new HashMap<>();
                    group.partitions().forEach(partition -> ends.put(ends.size(), partition.endOffset()));
                    session.offsets().reset(group.name(), group.topic(), ends);
                    return Rows.count("purged", group.backlog().unfinished());
                }));
        routes.add(
                route("POST" + GROUP + "/mode"),
                MANAGEMENT,
                request -> request.change(session -> session.groups()
                        .setMode(request.name(), request.name("topic"), ConsumeModeJson.read(request.body()))));
        routes.add(route("POST" + GROUP + "/pause"), MANAGEMENT, request -> setEnabled(request, false));
        routes.add(route("POST" + GROUP + "/resume"), MANAGEMENT, request -> setEnabled(request, true));
    }

    private CompletableFuture<Response> list(Request request) {
        Roster<GroupView> groups = request.names("topic")
                ? context.catalog().groups(request.vhost(), request.name("topic"))
                : context.catalog().groups(request.vhosts());
        return lists.answer(request, groups.map(GroupRoutes::describe));
    }

    private CompletableFuture<Response> one(Request request, GroupView.Kind kind) {
        return RosterScan.one(context, () -> find(request, kind)).thenApply(group -> Response.ok(describe(group)));
    }

    private GroupView find(Request request, GroupView.Kind kind) {
        return context.catalog().group(request.vhost(), request.name("topic"), kind, request.name());
    }

    private static Response deleteGroup(Request request) {
        return request.change(session -> {
            if (!session.groups().delete(request.name())) {
                throw new Refusal(
                        Refusal.Kind.NOT_FOUND, "no group '" + request.name() + "' in vhost '" + request.vhost() + "'");
            }
        });
    }

    private static Response setPaused(Request request, boolean paused) {
        return request.change(
                session -> session.topics().setChannelPaused(request.name("topic"), request.name(), paused));
    }

    /** RocketMQ's clients know this as a setting of the group, so it holds in all of the group's topics. */
    private Response setEnabled(Request request, boolean enabled) {
        String name = find(request, GroupView.Kind.GROUP).name();
        return request.change(session -> session.groups()
                .declare(
                        name,
                        new GroupSettings(
                                enabled, session.groups().settings(name).maxRetries())));
    }

    private static @Nullable String labelOf(ConsumeMode.@Nullable Kind mode) {
        return mode == null ? null : mode.label();
    }

    static ObjectNode describe(GroupView group) {
        ObjectNode row = Rows.named(group.vhost(), group.name())
                .put("topic", group.topic())
                .put("kind", group.kind().label())
                .put("paused", group.paused())
                .put("lost", group.lost())
                .put("away_ms", group.awayMillis())
                .put("abandoned", group.isAbandoned())
                .put("warning", group.warning());
        row.put("mode", labelOf(group.mode())).put("assigned_mode", labelOf(group.assignedMode()));
        Rows.put(row, group.rules());
        ArrayNode partitions =
                Rows.put(Rows.put(row, group.backlog()), group.flow()).putArray("partition_details");
        for (GroupView.Partition partition : group.partitions()) {
            int number = partitions.size();
            partitions
                    .addObject()
                    .put("partition", number)
                    .put("offset", partition.offset())
                    .put("end_offset", partition.endOffset())
                    .put("lag", partition.lag());
        }
        return row;
    }
}
