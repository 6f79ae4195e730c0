package dev.braidmq.engine.value;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What an operator can bound for a vhost or a user, under RabbitMQ's names. */
public enum Limit {
    MAX_CONNECTIONS,
    MAX_QUEUES,
    MAX_CHANNELS;

    public static final List<Limit> OF_VHOST = List.of(MAX_CONNECTIONS, MAX_QUEUES);
    public static final List<Limit> OF_USER = List.of(MAX_CONNECTIONS, MAX_CHANNELS);

    /** Returns the name that users and the log know it by. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Throws IllegalArgumentException for a name that none of some limits has. */
    public static Limit labelled(String label, List<Limit> among) {
        return among.stream()
                .filter(limit -> limit.label().equals(label))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("unknown limit '" + label + "'; use "
                        + among.stream().map(Limit::label).collect(Collectors.joining(" or "))));
    }
}
