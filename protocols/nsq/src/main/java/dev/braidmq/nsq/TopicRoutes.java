package dev.braidmq.nsq;

import dev.braidmq.engine.topic.TopicStatus;
import dev.braidmq.engine.topic.Topics;
import java.util.function.BiConsumer;

/** The paths that manage topics and channels. nsqlookupd has the ones that create and delete, and nsqd has all. */
final class TopicRoutes {
    private interface ChannelAction {
        void run(Topics topics, String topic, Topics.Name channel);
    }

    private TopicRoutes() {}

    static void addCreate(NsqHttp http) {
        http.add("POST", "/topic/create", (query, session) -> {
            session.topics().create(query.name("topic", "INVALID_TOPIC"));
            return NsqHttp.text("");
        });
        onChannel(http, "create", Topics::createChannel);
    }

    /** nsqlookupd only forgets a name, and nsqd keeps the messages. So its paths delete only what has none. */
    static void addDeleteIfEmpty(NsqHttp http) {
        onTopic(http, "delete", (topics, topic) -> {
            TopicStatus status = topics.status(topic).orElseThrow();
            requireEmpty(status.held() == 0 && status.channels().stream().allMatch(TopicRoutes::isEmpty));
            topics.delete(topic);
        });
        onChannel(http, "delete", (topics, topic, channel) -> {
            requireEmpty(topics.status(topic).orElseThrow().channels().stream()
                    .filter(status -> status.name().equals(channel.text()))
                    .allMatch(TopicRoutes::isEmpty));
            topics.deleteChannel(topic, channel.text());
        });
    }

    static void addDeleteEmptyAndPause(NsqHttp http) {
        onTopic(http, "delete", Topics::delete);
        onChannel(http, "delete", (topics, topic, channel) -> topics.deleteChannel(topic, channel.text()));
        onTopic(http, "empty", Topics::empty);
        onTopic(http, "pause", (topics, topic) -> topics.setPaused(topic, true));
        onTopic(http, "unpause", (topics, topic) -> topics.setPaused(topic, false));
        onChannel(http, "empty", (topics, topic, channel) -> topics.emptyChannel(topic, channel.text()));
        onChannel(http, "pause", (topics, topic, channel) -> topics.setChannelPaused(topic, channel.text(), true));
        onChannel(http, "unpause", (topics, topic, channel) -> topics.setChannelPaused(topic, channel.text(), false));
    }

    private static boolean isEmpty(TopicStatus.ChannelStatus channel) {
        return channel.ready() + channel.leased() + channel.deferred() == 0;
    }

    private static void requireEmpty(boolean isEmpty) {
        if (!isEmpty) {
            throw new NsqHttp.Failure(409, "NOT_EMPTY");
        }
    }

    private static void onTopic(NsqHttp http, String verb, BiConsumer<Topics, String> action) {
        http.add("POST", "/topic/" + verb, (query, session) -> {
            if (verb.equals("empty")) {
                query.name("topic", "INVALID_TOPIC");
            }
            action.accept(session.topics(), query.topic(session).name());
            return NsqHttp.text("");
        });
    }

    private static void onChannel(NsqHttp http, String verb, ChannelAction action) {
        http.add("POST", "/channel/" + verb, (query, session) -> {
            String topic = query.name("topic", "INVALID_ARG_TOPIC").text();
            Topics.Name channel = query.name("channel", "INVALID_ARG_CHANNEL");
            boolean exists = query.topic(session).channels().stream()
                    .anyMatch(status -> status.name().equals(channel.text()));
            if (!exists && !verb.equals("create")) {
                throw new NsqHttp.Failure(404, "CHANNEL_NOT_FOUND");
            }
            action.run(session.topics(), topic, channel);
            return NsqHttp.text("");
        });
    }
}
