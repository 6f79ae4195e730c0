package dev.braidmq.engine.simulation.model;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/**
 * How a queue or topic with keys is declared. It keeps its plan for a whole run.
 *
 * @param fixed the rules that its arguments give it, or null if policies do
 */
public record KeyedPlan(String name, Kind kind, KeyedRules fixed) {
    public static final String DEAD_EXCHANGE = "dead";
    static final int MAX_LENGTH = 15;
    static final int DELIVERY_LIMIT = 3;

    /** What it is besides. */
    public enum Kind {
        CLASSIC,
        PRIORITY,
        QUORUM,
        /** It drops its head when it is full. */
        SHORT,
        /** It has the argument of RabbitMQ's deduplication plugin. */
        UNIQUE,
        TOPIC,
        /** A topic with three partitions. */
        WIDE_TOPIC
    }

    /** Returns few, so that each gets a backlog. */
    public static List<KeyedPlan> random(RandomGenerator random) {
        List<KeyedPlan> plans = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            Kind kind = List.of(Kind.values()).get(random.nextInt(Kind.values().length));
            plans.add(new KeyedPlan(kind + "-" + i, kind, random.nextInt(4) == 0 ? KeyedRules.random(random) : null));
        }
        return plans;
    }

    public boolean isTopic() {
        return kind == Kind.TOPIC || kind == Kind.WIDE_TOPIC;
    }

    /** Returns the names that consumers ask for: its own, or those of its channels. */
    public List<String> outlets() {
        return isTopic() ? List.of(name + "-a", name + "-b") : List.of(name);
    }

    public QueueSpec spec() {
        Map<String, Value> arguments = new TreeMap<>(fixed == null ? Map.of() : fixed.spelled("x-"));
        switch (kind) {
            case CLASSIC -> arguments.put("x-consumer-timeout", new Value.Whole(3000));
            case PRIORITY -> arguments.put("x-max-priority", new Value.Whole(2));
            case QUORUM -> {
                arguments.put("x-queue-type", new Value.Chars("quorum"));
                arguments.put("x-delivery-limit", new Value.Whole(DELIVERY_LIMIT));
            }
            case SHORT -> arguments.put("x-max-length", new Value.Whole(MAX_LENGTH));
            case UNIQUE -> arguments.put("x-message-deduplication", new Value.Flag(true));
            case TOPIC, WIDE_TOPIC -> arguments.put("x-queue-type", new Value.Chars("stream"));
        }
        if (!isTopic()) {
            arguments.put("x-dead-letter-exchange", new Value.Chars(DEAD_EXCHANGE));
        }
        return new QueueSpec(true, false, false, arguments);
    }

    int rankOf(int priority) {
        return switch (kind) {
            case QUORUM -> priority == Envelope.NO_PRIORITY ? 4 : priority;
            case PRIORITY -> Math.min(Math.max(0, priority), 2);
            default -> 0;
        };
    }

    @Override
    public String toString() {
        return name;
    }
}
