package dev.braidmq.engine.simulation.model;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.value.Value;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;

/** How a queue or topic is declared. A name keeps its plan for a whole run. */
public record Plan(String name, boolean durable, Map<String, Value> arguments) {
    public static final String DEAD_EXCHANGE = "dead";
    public static final String DELAY_EXCHANGE = "later";
    static final long NONE = Long.MAX_VALUE;

    /** Where all dead letters go. One that is rejected there comes back, so a body can be linked to many times. */
    public static final Plan DEAD =
            new Plan("dead", true, Map.of("x-dead-letter-exchange", new Value.Chars(DEAD_EXCHANGE)));

    /** Where all delayed messages go, among other places. */
    public static final Plan DUE = new Plan("due", true, Map.of());

    /** Whatever can drop a message also dead-letters it, so that the simulation sees it go. */
    public static Plan randomQueue(String name, RandomGenerator random) {
        Map<String, Value> arguments = new TreeMap<>();
        int type = random.nextInt(5);
        if (type == 0) {
            arguments.put("x-queue-type", new Value.Chars("quorum"));
            arguments.put("x-delivery-limit", new Value.Whole(2));
        } else if (type == 1) {
            arguments.put("x-max-priority", new Value.Whole(3));
        }
        if (type == 0 || random.nextInt(3) > 0) {
            arguments.putAll(DEAD.arguments);
            switch (random.nextInt(5)) {
                case 0 -> arguments.put("x-message-ttl", new Value.Whole(random.nextInt(8000)));
                case 1 -> arguments.put("x-max-length", new Value.Whole(1 + random.nextInt(40)));
                case 2 -> arguments.put("x-max-length-bytes", new Value.Whole(2000 + random.nextInt(20_000)));
                default -> {}
            }
            String[] overflows = {"drop-head", "drop-head", "reject-publish", "reject-publish-dlx"};
            arguments.put("x-overflow", new Value.Chars(overflows[random.nextInt(overflows.length)]));
        }
        return new Plan(name, type != 2 || random.nextBoolean(), arguments);
    }

    public static Plan randomTopic(String name, RandomGenerator random) {
        Map<String, Value> arguments = new TreeMap<>();
        arguments.put("x-queue-type", new Value.Chars("stream"));
        arguments.put("x-max-age", new Value.Chars((1 + random.nextInt(200)) + "s"));
        if (random.nextBoolean()) {
            arguments.put("x-max-length-bytes", new Value.Whole(2000 + random.nextInt(40_000)));
        }
        return new Plan(name, true, arguments);
    }

    public QueueSpec spec() {
        return new QueueSpec(durable, false, false, arguments);
    }

    boolean is(String argument, String text) {
        return new Value.Chars(text).equals(arguments.get(argument));
    }

    public long limit(String argument) {
        return arguments.get(argument) instanceof Value.Whole whole ? whole.value() : NONE;
    }

    public boolean isTopic() {
        return is("x-queue-type", "stream");
    }

    public boolean deadLetters() {
        return arguments.containsKey("x-dead-letter-exchange");
    }

    public boolean isPermanent() {
        return equals(DEAD) || equals(DUE);
    }

    long maxAgeMillis() {
        return 1000 * Long.parseLong(arguments.get("x-max-age").show().replace("s", ""));
    }

    int rankOf(int priority) {
        if (is("x-queue-type", "quorum")) {
            return priority == Envelope.NO_PRIORITY ? 4 : Math.min(priority, 31);
        }
        return arguments.containsKey("x-max-priority")
                ? (int) Math.min(Math.max(0, priority), limit("x-max-priority"))
                : 0;
    }

    @Override
    public String toString() {
        return name;
    }
}
