package dev.braidmq.engine.pop;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.topic.TopicMessage;
import org.jspecify.annotations.Nullable;

/** A protocol's side of a pop: its consumer's filter, and how it marks a message that has failed. No method may refuse. */
public interface PopReader {
    /** Whether its client can be sent messages now. If not, it is asked again shortly. */
    boolean hasRoom();

    /** Whether a message whose routing key has this {@link String#hashCode} is worth reading. */
    boolean mayWant(int keyHash);

    /** Whether it takes a message. One that it does not is finished for the whole group. */
    boolean wants(TopicMessage message);

    /** Returns how many times {@link #wants} may pass over a message's properties. */
    int filterCost();

    /** Returns the topic that a message among a group's retries came from, if it says. */
    @Nullable
    String sourceOf(TopicMessage retry);

    /** Returns how often a message among a group's retries had been delivered when it got there. */
    int attemptsOf(TopicMessage retry);

    /** Returns the envelope that a message has among the dead letters, after so many deliveries. */
    Envelope asDeadLetter(TopicMessage message, int attempts);
}
