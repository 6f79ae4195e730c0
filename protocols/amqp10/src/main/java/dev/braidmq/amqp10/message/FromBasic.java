package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.Percent;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.message.BasicProperties;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives a message from another protocol its sections, by way of the properties of AMQP 0-9-1 and as RabbitMQ converts those. */
final class FromBasic {
    private static final Pattern UUID_URN =
            Pattern.compile(TypedValues.UUID_PREFIX + "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private FromBasic() {}

    static Sections sectionsOf(Delivery delivery) {
        Message message = delivery.message();
        BasicProperties basic = message.origin().basicProperties(message.envelope(), delivery.timeMillis());
        String type = basic.texts().get(Dialect.TYPE);
        Map<String, TypedValue> annotations = new LinkedHashMap<>();
        Map<String, TypedValue> applicationProperties = new LinkedHashMap<>();
        basic.headers().forEach((name, value) -> {
            if (name.startsWith("x-")) {
                annotations.put(name, value);
            } else if (value instanceof TypedValue.Scalar) {
                applicationProperties.put(name, value);
            } else if (name.equals(ToBasic.CC_HEADER) && value instanceof TypedValue.Array) {
                annotations.put(Annotations.CC, value);
            }
        });
        if (type != null) {
            annotations.put(Annotations.BASIC_TYPE, TypedValue.of(new Value.Chars(type)));
        }
        SectionsBuilder builder = new SectionsBuilder();
        addMap(builder, Section.MESSAGE_ANNOTATIONS, annotations);
        if (basic.epochSeconds() != null || basic.texts().size() > (type == null ? 0 : 1)) {
            writeProperties(builder.out(), basic);
            builder.ended(Section.PROPERTIES);
        }
        addMap(builder, Section.APPLICATION_PROPERTIES, applicationProperties);
        if (ToBasic.ENCODED_TYPE.equals(type) && isEncodedBody(message.body())) {
            return builder.build(Sections.Form.ENCODED);
        }
        builder.insert(
                0,
                Section.DATA
                        .begin(new TypeWriter())
                        .binaryHead(message.bodyBytes())
                        .written());
        return builder.build(Sections.Form.DATA);
    }

    private static void addMap(SectionsBuilder builder, Section section, Map<String, TypedValue> entries) {
        if (!entries.isEmpty()) {
            TypeWriter out = builder.out();
            int start = section.begin(out).begin();
            entries.forEach((name, value) -> TypedValues.write(
                    section == Section.MESSAGE_ANNOTATIONS ? out.symbol(name) : out.string(name), value));
            out.endMap(start, entries.size());
            builder.ended(section);
        }
    }

    private static void writeProperties(TypeWriter out, BasicProperties basic) {
        int start = Section.PROPERTIES.begin(out).begin();
        for (Field field : Field.ALL) {
            String text = basic.texts().get(basicName(field));
            Long seconds = basic.epochSeconds();
            if (text != null) {
                writeText(out, field, text);
            } else if (field == Field.CREATION_TIME && seconds != null) {
                out.number(Kind.TIMESTAMP, seconds * 1000);
            } else {
                out.nothing();
            }
        }
        out.endList(start, Field.ALL.size());
    }

    private static String basicName(Field field) {
        return switch (field) {
            case MESSAGE_ID -> Dialect.MESSAGE_ID;
            case USER_ID -> Dialect.USER_ID;
            case REPLY_TO -> Dialect.REPLY_TO;
            case CORRELATION_ID -> Dialect.CORRELATION_ID;
            case CONTENT_TYPE -> Dialect.CONTENT_TYPE;
            case CONTENT_ENCODING -> Dialect.CONTENT_ENCODING;
            case GROUP_ID -> Dialect.APP_ID;
            default -> "";
        };
    }

    private static void writeText(TypeWriter out, Field field, String text) {
        if (field == Field.USER_ID) {
            out.binary(Text.encode(text));
        } else if (field == Field.REPLY_TO) {
            out.string(ToBasic.QUEUE_PREFIX + Percent.encode(text));
        } else if (field.has(Kind.SYMBOL)) {
            out.symbol(text);
        } else if (field.has(Kind.UUID) && UUID_URN.matcher(text).matches()) {
            out.uuid(UUID.fromString(text.substring(TypedValues.UUID_PREFIX.length())));
        } else if (field.has(Kind.BINARY)
                && !StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
            out.binary(Text.encode(text));
        } else {
            out.string(text);
        }
    }

    /** Whether a body is the sections that its type says it is. One that is too large to be at hand is taken at its word. */
    private static boolean isEncodedBody(@Nullable ByteBuffer body) {
        if (body == null) {
            return true;
        }
        SectionCutter cutter = new SectionCutter(new SectionCutter.Listener() {
            @Override
            public void section(Section section, ByteBuffer whole) {
                if (section != Section.FOOTER) {
                    throw InvalidInput.undecodable("a body cannot have a " + section.label() + " section");
                }
            }

            @Override
            public void bodySection(Section section, Kind kind, ByteBuffer start) {}

            @Override
            public void body(ByteBuffer bytes, int index, int count) {}
        });
        try {
            cutter.append(body);
            cutter.finish();
            return true;
        } catch (InvalidInput otherBytes) {
            return false;
        }
    }
}
