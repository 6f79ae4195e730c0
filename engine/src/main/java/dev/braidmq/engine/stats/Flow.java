package dev.braidmq.engine.stats;

/** How many messages have passed some point since the broker started, and how fast they pass now. */
public record Flow(Count published, Count delivered, Count redelivered, Count acknowledged) {
    public static final Flow NONE = new Flow(Count.ZERO, Count.ZERO, Count.ZERO, Count.ZERO);

    /** A total, and its rate over the last whole sample. */
    public record Count(long total, double perSecond) {
        static final Count ZERO = new Count(0, 0);

        Count plus(Count other) {
            return new Count(total + other.total, perSecond + other.perSecond);
        }
    }

    public Flow plus(Flow other) {
        return new Flow(
                published.plus(other.published),
                delivered.plus(other.delivered),
                redelivered.plus(other.redelivered),
                acknowledged.plus(other.acknowledged));
    }

    public Flow withPublished(Count count) {
        return new Flow(count, delivered, redelivered, acknowledged);
    }
}
