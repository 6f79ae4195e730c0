package dev.braidmq.admin;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request that has found its route.
 *
 * @param user who has logged in, or the empty string on an open route
 * @param names the path's variable parts, decoded
 * @param body a JSON object, which is empty if nothing was sent
 */
record Request(String user, List<String> names, JsonNode body) {
    String name(int index) {
        return names.get(index);
    }

    @Nullable
    String optionalText(String field) {
        JsonNode value = body.path(field);
        if (!value.isMissingNode() && !value.isNull() && !value.isTextual()) {
            throw Refusal.precondition("'" + field + "' must be a string");
        }
        return value.textValue();
    }

    String text(String field) {
        String value = optionalText(field);
        if (value == null) {
            throw Refusal.precondition("'" + field + "' is missing");
        }
        return value;
    }
}
