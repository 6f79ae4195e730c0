package dev.braidmq.admin;

import dev.braidmq.engine.stats.Flow;
import java.util.List;
import java.util.function.Function;

/** One of the counts of a {@link Flow}, with its names in Braid's metrics and in RabbitMQ's. */
record Counter(String name, String rabbitName, String help, Function<Flow, Flow.Count> count) {
    static final Counter PUBLISHED = new Counter("published", "received", "Messages published", Flow::published);
    static final Counter DELIVERED = new Counter("delivered", "delivered", "Messages delivered", Flow::delivered);
    static final List<Counter> ALL = List.of(
            PUBLISHED,
            DELIVERED,
            new Counter("redelivered", "redelivered", "Deliveries that were not a message's first", Flow::redelivered),
            new Counter("acknowledged", "acknowledged", "Messages that consumers finished", Flow::acknowledged));

    double total(Flow flow) {
        return (double) count.apply(flow).total();
    }
}
