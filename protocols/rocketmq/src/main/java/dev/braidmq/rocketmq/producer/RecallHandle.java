package dev.braidmq.rocketmq.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.rocketmq.connection.RocketMqOptions;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.Base64;

/**
 * What the sender of a delayed message gets, to take it back with. Clients find the broker's name in it, so it has
 * RocketMQ's form: "v1", the topic, the broker, one word of the broker's own, and the message's id, in Base64.
 *
 * @param delayed the engine's name for the waiting message
 */
public record RecallHandle(String topic, String delayed, String messageId) {
    private static final String VERSION = "v1";
    private static final int WORDS = 5;

    public static RecallHandle parse(String text) {
        String[] words;
        try {
            words = new String(Base64.getUrlDecoder().decode(text), UTF_8).split(" ", WORDS);
        } catch (IllegalArgumentException e) {
            throw new Rejection(Result.ILLEGAL, "a recall handle is Base64; pass the one that the send returned", e);
        }
        if (words.length < WORDS || !words[0].equals(VERSION)) {
            throw new Rejection(Result.ILLEGAL, "that is not a recall handle; pass the one that the send returned");
        }
        return new RecallHandle(words[1], words[3], words[4]);
    }

    public String text() {
        String words = String.join(" ", VERSION, topic, RocketMqOptions.BROKER, delayed, messageId);
        return Base64.getUrlEncoder().encodeToString(words.getBytes(UTF_8));
    }
}
