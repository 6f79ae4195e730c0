package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.LastDeath;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets the engine read AMQP's properties. */
public final class AmqpDialect implements Dialect {
    static final int ID = 1;

    /** The properties that cross between protocols as text. */
    static final List<Property> SHARED_TEXTS =
            List.of(Property.MESSAGE_ID, Property.CORRELATION_ID, Property.CONTENT_TYPE, Property.CONTENT_ENCODING);

    /** Returns the envelope of a transient message that the broker itself sends. */
    static Envelope ownEnvelope(String exchange, String routingKey, ByteBuffer properties) {
        return new Envelope(
                exchange,
                routingKey,
                List.of(),
                List.of(),
                ID,
                properties,
                false,
                Envelope.NO_PRIORITY,
                Envelope.NO_TTL,
                List.of());
    }

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Map<String, Value> headers(Envelope envelope) {
        Map<String, Value> headers = Properties.stored(envelope.properties()).headers();
        if (envelope.deaths().isEmpty()) {
            return headers;
        }
        Map<String, Value> all = new LinkedHashMap<>(headers);
        OutgoingProperties.addDeaths(envelope.deaths(), all);
        return all;
    }

    /** The headers of a death history all begin with "x-", and are made only when they are asked for. */
    @Override
    public @Nullable Value header(Envelope envelope, String name) {
        return !envelope.deaths().isEmpty() && name.startsWith("x-")
                ? headers(envelope).get(name)
                : Properties.stored(envelope.properties()).header(name);
    }

    @Override
    public @Nullable Value property(Envelope envelope, String name) {
        Properties properties = Properties.stored(envelope.properties());
        Property property = switch (name) {
            case MESSAGE_ID -> Property.MESSAGE_ID;
            case CORRELATION_ID -> Property.CORRELATION_ID;
            case CONTENT_TYPE -> Property.CONTENT_TYPE;
            case CONTENT_ENCODING -> Property.CONTENT_ENCODING;
            default -> Property.TIMESTAMP;
        };
        if (!properties.has(property)) {
            return null;
        }
        return property == Property.TIMESTAMP
                ? new Value.Time(properties.read(property).longInt())
                : new Value.Chars(properties.read(property).shortString());
    }

    @Override
    public @Nullable LastDeath deathElsewhere(Envelope envelope) {
        return DeathHeaders.last(Properties.stored(envelope.properties()).headers());
    }

    @Override
    public Envelope revived(Envelope envelope) {
        return envelope.withProperties(
                DeathHeaders.without(Properties.stored(envelope.properties())).bytes());
    }

    @Override
    public Envelope withHeader(Envelope envelope, String name, long value) {
        return envelope.withProperties(Properties.stored(envelope.properties())
                .withHeaders(Set.of(), Map.of(name, new Value.Whole(value)))
                .bytes());
    }
}
