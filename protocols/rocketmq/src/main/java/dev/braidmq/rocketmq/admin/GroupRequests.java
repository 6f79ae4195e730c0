package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.group.GroupStatus;
import dev.braidmq.rocketmq.connection.GroupAttributes;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.concurrent.CompletableFuture;

/** What operators do with consumer groups. */
public final class GroupRequests {
    private GroupRequests() {}

    public static void addTo(Requests table) {
        table.add(200, GroupRequests::declare);
        table.add(201, GroupRequests::allSettings);
        table.add(207, GroupRequests::delete);
        table.add(300, GroupRequests::readersOfTopic);
        table.add(352, GroupRequests::settings);
    }

    private static void declare(Request request) {
        JsonNode body = Json.bodyOf(request.frame());
        GroupSettings settings = new GroupSettings(
                body.path("consumeEnable").asBoolean(true),
                body.path("retryMaxTimes").asInt(GroupSettings.DEFAULT.maxRetries()));
        request.session().groups().declare(Json.text(body, "groupName"), settings, GroupAttributes.of(body));
        request.answerOk();
    }

    private static void delete(Request request) {
        request.session().groups().delete(request.frame().text("groupName"));
        request.answerOk();
    }

    private static void settings(Request request) {
        String name = request.frame().text("group");
        request.answerWith(settingsOf(
                request,
                request.session()
                        .groups()
                        .status(name)
                        .orElseThrow(() -> new Rejection(Result.NO_GROUP, "there is no group '" + name + "'"))));
    }

    private static void allSettings(Request request) {
        Listing groups = Listing.ofSettings("subscriptionGroupTable");
        request.whenListed(
                request.session().groups().forEach(group -> groups.add(group.name(), settingsOf(request, group))),
                done -> request.answer(groups.settings("totalGroupNum", Json.object("forbiddenTable", Json.object()))));
    }

    private static void readersOfTopic(Request request) {
        String topic = request.frame().text("topic");
        Listing readers = Listing.ofNames("groupList");
        CompletableFuture<?> listed = request.session().groups().forEach(group -> {
            if (group.progress().stream().anyMatch(queue -> queue.topic().equals(topic))
                    || group.members().stream()
                            .anyMatch(one -> one.expressions().containsKey(topic))) {
                readers.add(group.name());
            }
        });
        request.whenListed(listed, done -> request.answer(readers.names()));
    }

    /** Returns the settings that a group has until it is given others. */
    private static ObjectNode defaults() {
        ObjectNode group = Json.object("groupRetryPolicy", Json.object().put("type", "CUSTOMIZED"));
        group.putObject("attributes");
        return group.put("brokerId", 0)
                .put("consumeBroadcastEnable", true)
                .put("consumeFromMinEnable", true)
                .put("consumeMessageOrderly", false)
                .put("consumeTimeoutMinute", 15)
                .put("groupSysFlag", 0)
                .put("notifyConsumerIdsChangedEnable", true)
                .put("retryQueueNums", 1)
                .put("whichBrokerWhenConsumeSlowly", 1);
    }

    private static ObjectNode settingsOf(Request request, GroupStatus group) {
        return GroupAttributes.describe(request.session().groups().attributes(group.name()), defaults())
                .put("groupName", group.name())
                .put("consumeEnable", group.settings().enabled())
                .put("retryMaxTimes", group.settings().maxRetries());
    }
}
