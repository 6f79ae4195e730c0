package dev.braidmq.admin.routing;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A parser that passes over each key which its object has had already, and says where it was. */
final class FirstKeys extends JsonParserDelegate {
    private final Consumer<String> onRepeated;
    private final ArrayDeque<Set<String>> openObjects = new ArrayDeque<>();

    FirstKeys(JsonParser parser, Consumer<String> onRepeated) {
        super(parser);
        this.onRepeated = onRepeated;
    }

    @Override
    public @Nullable JsonToken nextToken() throws IOException {
        JsonToken token = delegate.nextToken();
        while (token == JsonToken.FIELD_NAME && !openObjects.element().add(delegate.currentName())) {
            onRepeated.accept("the key '" + delegate.currentName() + "' at line "
                    + delegate.currentTokenLocation().getLineNr());
            delegate.nextToken();
            delegate.skipChildren();
            token = delegate.nextToken();
        }
        if (token == JsonToken.START_OBJECT) {
            openObjects.push(new HashSet<>());
        } else if (token == JsonToken.END_OBJECT) {
            openObjects.pop();
        }
        return token;
    }
}
