package dev.braidmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.braidmq.embed.MessageData;
import java.util.Map;

/** A body with headers. Immutable, so it may be kept, shared between threads and published again. */
public final class Message {
    final MessageData data;

    Message(MessageData data) {
        this.data = data;
    }

    /**
     * Makes a message of some bytes.
     *
     * @param body the body, which is copied
     * @return a message with no headers
     */
    public static Message of(byte[] body) {
        return new Message(MessageData.of(body.clone()));
    }

    /**
     * Makes a message of some text.
     *
     * @param text the body, which is encoded as UTF-8
     * @return a message with no headers
     */
    public static Message of(String text) {
        return new Message(MessageData.of(text.getBytes(UTF_8)));
    }

    /**
     * Adds or replaces a header. AMQP's consumers see it as a header, and RocketMQ's as a property.
     *
     * @param name the header's name, of at most 255 bytes
     * @param value its value
     * @return a new message
     */
    public Message withHeader(String name, String value) {
        return new Message(data.withHeader(requireNonNull(name, "name"), requireNonNull(value, "value")));
    }

    /**
     * Gives it an id, by which a {@linkplain QueueOptions#withDedupWindow window} knows a repeat. AMQP's consumers see it
     * as the message id, and RocketMQ's as the unique key.
     *
     * @param id of at most 255 bytes, or empty for none
     * @return a new message
     */
    public Message withId(String id) {
        return new Message(data.withId(requireNonNull(id, "id")));
    }

    /**
     * Gives the id that its publisher gave it. Publishing it again keeps the id.
     *
     * @return the id, or an empty string
     */
    public String id() {
        return data.id;
    }

    /**
     * Gives the body as bytes.
     *
     * @return a copy of the body
     */
    public byte[] body() {
        return data.body.clone();
    }

    /**
     * Gives the body as text.
     *
     * @return the body, decoded as UTF-8
     */
    public String text() {
        return new String(data.body, UTF_8);
    }

    /**
     * Gives the headers. Of those that a client sent, numbers and the like are text here, and tables and arrays are left
     * out.
     *
     * @return the headers, unmodifiable
     */
    public Map<String, String> headers() {
        return data.headers;
    }

    /**
     * Gives the key that a received message was published with. Publishing it again takes its destination's key instead.
     *
     * @return AMQP's routing key or RocketMQ's tag, or an empty string
     */
    public String routingKey() {
        return data.routingKey;
    }

    /**
     * Tells which try this is. A delivery that a crash or a close cut short may count too, and a list forgets the count
     * then.
     *
     * @return 1 for the first delivery, and 0 for a message that was not received
     */
    public int attempt() {
        return data.attempt;
    }

    /** Describes it without its body, which may be large or secret. */
    @Override
    public String toString() {
        return "Message[" + data.body.length + " bytes, attempt " + data.attempt + "]";
    }
}
