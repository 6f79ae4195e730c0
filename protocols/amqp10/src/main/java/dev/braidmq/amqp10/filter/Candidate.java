package dev.braidmq.amqp10.filter;

import dev.braidmq.amqp10.message.Field;
import dev.braidmq.amqp10.message.Sections;
import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.Envelope;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message that a filter looks at. It gives {@link SimpleValues}, and goes through the application properties at most once. */
final class Candidate {
    private static final int DEFAULT_PRIORITY = 4;

    private final Delivery delivery;
    private final Sections sections;
    private final long nowMillis;
    private @Nullable Map<String, Encoded> applicationProperties;

    Candidate(Delivery delivery, long nowMillis) {
        this.nowMillis = nowMillis;
        this.delivery = delivery;
        this.sections = Sections.of(delivery);
    }

    BigInteger nowMillis() {
        return BigInteger.valueOf(nowMillis);
    }

    BigInteger priority() {
        int priority = delivery.message().envelope().priority();
        return BigInteger.valueOf(priority == Envelope.NO_PRIORITY ? DEFAULT_PRIORITY : priority);
    }

    @Nullable
    Object property(Field field) {
        return SimpleValues.of(sections.property(field));
    }

    boolean hasApplicationProperty(String name) {
        return applicationProperties().containsKey(name);
    }

    @Nullable
    Object applicationProperty(String name) {
        return SimpleValues.of(applicationProperties().getOrDefault(name, Encoded.NULL));
    }

    private Map<String, Encoded> applicationProperties() {
        if (applicationProperties == null) {
            Map<String, Encoded> all = new HashMap<>();
            sections.applicationProperties().forEach((key, value) -> all.putIfAbsent(key.text(), value));
            applicationProperties = all;
        }
        return applicationProperties;
    }
}
