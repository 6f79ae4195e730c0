package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Properties;
import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.TypedFields;
import dev.braidmq.engine.message.BasicProperties;
import dev.braidmq.engine.message.DeathHeaders;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.LastDeath;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets the engine read AMQP's properties. */
public final class AmqpDialect implements Dialect {
    static final int ID = 1;

    /** The properties that cross between dialects as text. */
    static final List<Property> SHARED_TEXTS = List.of(
            Property.MESSAGE_ID,
            Property.CORRELATION_ID,
            Property.CONTENT_TYPE,
            Property.CONTENT_ENCODING,
            Property.REPLY_TO,
            Property.TYPE,
            Property.USER_ID,
            Property.APP_ID);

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
        return DeathHeaders.addedTo(Properties.stored(envelope.properties()).headers(), envelope.deaths());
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
            // RabbitMQ converts either to the other.
            case GROUP_ID -> Property.APP_ID;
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
    public BasicProperties basicProperties(Envelope envelope, long arrivalMillis) {
        Properties properties = Properties.stored(envelope.properties());
        Map<String, String> texts = new HashMap<>();
        for (Property property : SHARED_TEXTS) {
            if (properties.has(property)) {
                texts.put(property.label(), properties.read(property).shortString());
            }
        }
        return new BasicProperties(
                texts,
                properties.has(Property.TIMESTAMP)
                        ? properties.read(Property.TIMESTAMP).longInt()
                        : null,
                properties.has(Property.HEADERS) ? TypedFields.readTable(properties.read(Property.HEADERS)) : Map.of());
    }

    @Override
    public @Nullable LastDeath deathElsewhere(Envelope envelope) {
        return DeathHeaders.last(Properties.stored(envelope.properties()).headers());
    }

    @Override
    public Envelope revived(Envelope envelope) {
        Properties properties = Properties.stored(envelope.properties());
        return properties.headers().keySet().stream().anyMatch(DeathHeaders.HISTORY::contains)
                ? envelope.withProperties(
                        properties.withHeaders(DeathHeaders.HISTORY, Map.of()).bytes())
                : envelope;
    }

    @Override
    public Envelope withHeaders(Envelope envelope, Map<String, Value> set) {
        return envelope.withProperties(Properties.stored(envelope.properties())
                .withHeaders(Set.of(), set)
                .bytes());
    }
}
