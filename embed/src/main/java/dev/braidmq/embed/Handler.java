package dev.braidmq.embed;

/** The application's code for one message. */
public interface Handler {
    void handle(MessageData data) throws Exception;
}
