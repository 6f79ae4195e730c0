package dev.braidmq.engine.rig;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.pop.PopReader;
import dev.braidmq.engine.topic.TopicMessage;
import java.util.function.Predicate;

/** Takes the messages whose routing keys pass a test. One that has failed has its topic and attempts in place of an exchange. */
public record TestPopReader(Predicate<String> takesKey) implements PopReader {
    public static final TestPopReader ALL = new TestPopReader(key -> true);

    @Override
    public boolean hasRoom() {
        return true;
    }

    @Override
    public boolean mayWant(int keyHash) {
        return true;
    }

    @Override
    public boolean wants(TopicMessage message) {
        return takesKey.test(message.message().envelope().routingKey());
    }

    @Override
    public int filterCost() {
        return 0;
    }

    @Override
    public String sourceOf(TopicMessage retry) {
        return retry.message().envelope().exchange().split(" ", -1)[0];
    }

    @Override
    public int attemptsOf(TopicMessage retry) {
        return Integer.parseInt(retry.message().envelope().exchange().split(" ", -1)[1]);
    }

    @Override
    public Envelope asDeadLetter(TopicMessage message, int attempts) {
        Envelope envelope = message.message().envelope();
        String source = envelope.exchange().isEmpty() ? message.topic() : sourceOf(message);
        return envelope.withRoute(source + " " + attempts, envelope.routingKey());
    }
}
