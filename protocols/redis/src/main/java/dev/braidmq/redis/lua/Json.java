package dev.braidmq.redis.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TBOOLEAN;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNIL;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TNUMBER;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TSTRING;
import static party.iroiro.luajava.lua51.Lua51Consts.LUA_TTABLE;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.braidmq.engine.value.Text;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The {@code cjson} library, with Redis's settings. Strings are bytes, which need not be UTF-8. */
final class Json {
    /** An array may have as many holes as values, and any number of them up to this length. */
    private static final int SAFE_SPARSE_LENGTH = 10;

    private final Stack stack;
    private final JsonFactory factory = new JsonFactoryBuilder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Encoded.MAX_BYTES)
                    .build())
            .characterEscapes(new Escapes())
            .build();

    Json(Stack stack) {
        this.stack = stack;
    }

    void defineIn(Library library) {
        library.define("encode", this::encode);
        library.define("decode", this::decode);
    }

    private int encode() {
        checkOneArgument();
        Encoded bytes = new Encoded();
        try (JsonGenerator out = factory.createGenerator(new OutputStreamWriter(bytes, ISO_8859_1))) {
            write(out, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        stack.pushBytes(bytes.toByteArray());
        return 1;
    }

    private int decode() {
        checkOneArgument();
        try (JsonParser in = factory.createParser(Text.decode(Encoded.read(stack, 1)))) {
            if (in.nextToken() == null) {
                throw new LuaError("Expected value but found T_END at character 1");
            }
            read(in, 0);
            if (in.nextToken() != null) {
                throw invalid("the end", in.currentTokenLocation().getCharOffset());
            }
        } catch (JsonProcessingException e) {
            throw invalid("value", e.getLocation() == null ? 0 : e.getLocation().getCharOffset());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return 1;
    }

    private void checkOneArgument() {
        if (stack.top() != 1) {
            throw new LuaError(1, "expected 1 argument");
        }
    }

    private static LuaError invalid(String expected, long offset) {
        return new LuaError("Expected " + expected + " but found invalid token at character " + (offset + 1));
    }

    /** Pushes the value that the parser is at. */
    private void read(JsonParser in, int depth) throws IOException {
        JsonToken token = in.currentToken();
        if (token.isStructStart()) {
            if (depth == Stack.MAX_DEPTH) {
                throw new LuaError("Found too many nested data structures (" + (depth + 1) + ")");
            }
            stack.reserve(0);
            stack.pushTable();
        }
        switch (token) {
            case START_ARRAY -> {
                for (int position = 1; in.nextToken() != JsonToken.END_ARRAY; position++) {
                    read(in, depth + 1);
                    stack.setElement(position);
                }
            }
            case START_OBJECT -> {
                while (in.nextToken() != JsonToken.END_OBJECT) {
                    stack.pushText(in.currentName());
                    in.nextToken();
                    read(in, depth + 1);
                    stack.setEntry();
                }
            }
            case VALUE_STRING -> stack.pushText(in.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> stack.pushNumber(in.getDoubleValue());
            case VALUE_TRUE, VALUE_FALSE -> stack.pushBoolean(in.getBooleanValue());
            default -> stack.pushNull();
        }
    }

    /** Writes the value on top, and pops it. */
    private void write(JsonGenerator out, int depth) throws IOException {
        switch (stack.type(-1)) {
            case LUA_TSTRING -> out.writeString(string(-1));
            case LUA_TNUMBER -> out.writeNumber(number(-1));
            case LUA_TBOOLEAN -> out.writeBoolean(stack.isTrue(-1));
            case LUA_TTABLE -> writeTable(out, depth + 1);
            case LUA_TNIL -> out.writeNull();
            default -> {
                if (!stack.isNull(-1)) {
                    throw cannotSerialise(-1, "type not supported");
                }
                out.writeNull();
            }
        }
        stack.pop(1);
    }

    private void writeTable(JsonGenerator out, int depth) throws IOException {
        if (depth > Stack.MAX_DEPTH) {
            throw new LuaError("Cannot serialise, excessive nesting (" + depth + ")");
        }
        stack.reserve(0);
        int table = stack.top();
        int length = arrayLength(table);
        if (length > 0) {
            out.writeStartArray();
            for (int position = 1; position <= length; position++) {
                stack.pushElement(table, position);
                write(out, depth);
            }
            out.writeEndArray();
            return;
        }
        out.writeStartObject();
        stack.pushNil();
        while (stack.next(table)) {
            out.writeFieldName(
                    switch (stack.type(-2)) {
                        case LUA_TSTRING -> string(-2);
                        case LUA_TNUMBER -> number(-2);
                        default -> throw cannotSerialise(-2, "table key must be a number or string");
                    });
            write(out, depth);
        }
        out.writeEndObject();
    }

    /** Returns 0 unless every key is a positive integer. */
    private int arrayLength(int table) {
        double highest = 0;
        int count = 0;
        stack.pushNil();
        while (stack.next(table)) {
            double key = stack.type(-2) == LUA_TNUMBER ? stack.number(-2) : 0;
            if (key < 1 || key != Math.floor(key)) {
                stack.pop(2);
                return 0;
            }
            highest = Math.max(highest, key);
            count++;
            stack.pop(1);
        }
        if (highest > SAFE_SPARSE_LENGTH && highest > 2.0 * count) {
            throw cannotSerialise(table, "excessively sparse array");
        }
        return (int) highest;
    }

    private String string(int index) {
        return new String(Encoded.read(stack, index), ISO_8859_1);
    }

    /** cjson spells a number with 14 digits, as Lua does. */
    private String number(int index) {
        if (!Double.isFinite(stack.number(index))) {
            throw cannotSerialise(index, "must not be NaN or Inf");
        }
        stack.pushCopy(index);
        ByteBuffer digits = stack.view(-1);
        String text = ISO_8859_1.decode(digits).toString();
        stack.pop(1);
        return text;
    }

    private LuaError cannotSerialise(int index, String reason) {
        return new LuaError("Cannot serialise " + stack.typeName(index) + ": " + reason);
    }

    /** cjson escapes two characters more than JSON asks. */
    private static final class Escapes extends CharacterEscapes {
        private final int[] codes = standardAsciiEscapesForJSON();

        Escapes() {
            codes['/'] = '/';
            codes[127] = ESCAPE_STANDARD;
        }

        @Override
        public int[] getEscapeCodesForAscii() {
            return codes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int character) {
            return null;
        }
    }
}
