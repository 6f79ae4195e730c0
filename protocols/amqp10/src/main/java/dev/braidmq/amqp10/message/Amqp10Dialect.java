package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.message.BasicProperties;
import dev.braidmq.engine.message.DeathHeaders;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.LastDeath;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lets the engine and the other protocols read the {@link Sections} of AMQP 1.0. Its headers are those that AMQP 0-9-1 shows. */
public final class Amqp10Dialect implements Dialect {
    static final int ID = 4;

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Map<String, Value> headers(Envelope envelope) {
        return DeathHeaders.addedTo(ownHeaders(envelope), envelope.deaths());
    }

    @Override
    public @Nullable Value header(Envelope envelope, String name) {
        if (ToBasic.mayBeDerived(name)) {
            return headers(envelope).get(name);
        }
        Encoded value = sectionsOf(envelope).applicationProperties().find(name);
        TypedValue typed = value == null ? null : TypedValues.read(value);
        return typed == null ? null : typed.plain();
    }

    @Override
    public @Nullable Value property(Envelope envelope, String name) {
        Field field = switch (name) {
            case MESSAGE_ID -> Field.MESSAGE_ID;
            case CORRELATION_ID -> Field.CORRELATION_ID;
            case CONTENT_TYPE -> Field.CONTENT_TYPE;
            case CONTENT_ENCODING -> Field.CONTENT_ENCODING;
            case GROUP_ID -> Field.GROUP_ID;
            default -> Field.CREATION_TIME;
        };
        Encoded value = sectionsOf(envelope).property(field);
        if (value.isNull()) {
            return null;
        }
        return field == Field.CREATION_TIME
                ? new Value.Time(value.number() / 1000)
                : new Value.Chars(ToBasic.idText(value));
    }

    @Override
    public BasicProperties basicProperties(Envelope envelope, long arrivalMillis) {
        return ToBasic.of(sectionsOf(envelope));
    }

    /** RabbitMQ gives AMQP 0-9-1 any body but that of data sections as it was encoded, with the footer. */
    @Override
    public @Nullable Wrapping wrapping(Envelope envelope) {
        Sections sections = sectionsOf(envelope);
        if (sections.hasForm(Sections.Form.DATA)) {
            return null;
        }
        return sections.hasForm(Sections.Form.PLAIN_VALUE)
                ? new Wrapping(ToBasic.ENCODED_TYPE, sections.insert(0), sections.insert(1))
                : new Wrapping(ToBasic.ENCODED_TYPE, ByteBuffer.allocate(0), sections.insert(0));
    }

    @Override
    public @Nullable String orderKey(Envelope envelope, @Nullable String name) {
        return name == null
                ? sectionsOf(envelope).property(Field.GROUP_ID).textOrNull()
                : Dialect.super.orderKey(envelope, name);
    }

    @Override
    public @Nullable LastDeath deathElsewhere(Envelope envelope) {
        return DeathHeaders.last(ownHeaders(envelope));
    }

    @Override
    public Envelope revived(Envelope envelope) {
        Sections sections = sectionsOf(envelope);
        return sections.annotations().count() == 0
                ? envelope
                : envelope.withProperties(sections.withAnnotations(
                        name -> name.equals(Annotations.DEATHS) || DeathHeaders.HISTORY.contains(name), Map.of()));
    }

    /** They become annotations, since the bare message may not change. */
    @Override
    public Envelope withHeaders(Envelope envelope, Map<String, Value> set) {
        return envelope.withProperties(sectionsOf(envelope).withAnnotations(name -> false, set));
    }

    private static Map<String, Value> ownHeaders(Envelope envelope) {
        return new TypedValue.Table(ToBasic.headersOf(sectionsOf(envelope)))
                .plain()
                .fields();
    }

    private static Sections sectionsOf(Envelope envelope) {
        return new Sections(envelope.properties());
    }
}
