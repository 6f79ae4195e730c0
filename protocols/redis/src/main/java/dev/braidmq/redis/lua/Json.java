package dev.braidmq.redis.lua;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.braidmq.engine.value.Text;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The {@code cjson} library, with Redis's settings. Strings are bytes, which need not be UTF-8. */
final class Json {
    private final Stack stack;
    private final JsonFactory factory = new JsonFactoryBuilder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_LEADING_ZEROS_FOR_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Encoded.MAX_BYTES)
                    .build())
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
        new JsonEncoder(stack).encode();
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
}
