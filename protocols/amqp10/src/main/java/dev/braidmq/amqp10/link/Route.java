package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.types.Percent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an address stands for, in either of RabbitMQ's two versions.
 *
 * @param key the routing key, or null if that is each message's subject
 * @param makesQueue whether its queue is made if there is none
 */
record Route(String exchange, @Nullable String key, boolean makesQueue) {
    private static final String QUEUES = "/queues/";
    private static final String EXCHANGES = "/exchanges/";

    static String addressOf(String queue) {
        return QUEUES + Percent.encode(queue);
    }

    static Route toQueue(String name) {
        return new Route("", name, false);
    }

    /** Returns the one queue that it names, if it does. */
    @Nullable
    String queue() {
        return exchange.isEmpty() ? key : null;
    }

    /** Reads a target's address, or returns null. */
    static @Nullable Route ofTarget(String address) {
        return address.startsWith(QUEUES) || address.startsWith(EXCHANGES)
                ? ofSecondVersion(address)
                : ofFirstVersion(address);
    }

    /** Reads a source's address, or returns null. Only the first version can name an exchange. */
    static @Nullable Route ofSource(String address) {
        if (address.startsWith(QUEUES)) {
            String queue = Percent.decode(address.substring(QUEUES.length()));
            return queue == null ? null : toQueue(queue);
        }
        return address.equals("/queue") ? null : ofFirstVersion(address);
    }

    /** Reads {@code /queues/Q}, {@code /exchanges/X} or {@code /exchanges/X/KEY}, or returns null. */
    static @Nullable Route ofSecondVersion(String address) {
        if (address.startsWith(QUEUES)) {
            String queue = Percent.decode(address.substring(QUEUES.length()));
            return queue == null || queue.isEmpty() ? null : toQueue(queue);
        } else if (!address.startsWith(EXCHANGES)) {
            return null;
        }
        String[] parts = address.substring(EXCHANGES.length()).split("/", 3);
        String exchange = Percent.decode(parts[0]);
        String key = parts.length == 1 ? "" : Percent.decode(parts[1]);
        boolean isValid =
                parts.length < 3 && exchange != null && !exchange.isEmpty() && !exchange.equals("amq.default");
        return isValid && exchange != null && key != null ? new Route(exchange, key, false) : null;
    }

    private static @Nullable Route ofFirstVersion(String address) {
        List<String> parts = Stream.of(address.split("/", 5))
                .map(part -> part.replace("%2F", "/"))
                .toList();
        String last = parts.get(parts.size() - 1);
        if (parts.size() == 1) {
            return last.isEmpty() ? null : new Route("", last, true);
        } else if (!parts.get(0).isEmpty() || (parts.size() > 2 && parts.get(2).isEmpty())) {
            return null;
        }
        return switch (parts.get(1) + "/" + (parts.size() - 2)) {
            case "queue/0" -> new Route("", null, false);
            case "queue/1" -> new Route("", last, true);
            case "topic/1" -> new Route("amq.topic", last, false);
            case "exchange/1" -> new Route(last, null, false);
            case "exchange/2" -> new Route(parts.get(2), last.isEmpty() ? null : last, false);
            case "amq/2" -> parts.get(2).equals("queue") && !last.isEmpty() ? toQueue(last) : null;
            default -> null;
        };
    }
}
