package dev.braidmq.admin.routing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.group.ConsumeMode;

/** A group's mode in a topic, as the API and an export spell it. */
public final class ConsumeModeJson {
    private static final String MODE = "mode";
    private static final String SHARED_COUNT = "shared_count";

    private ConsumeModeJson() {}

    public static ObjectNode of(ConsumeMode mode) {
        return Json.object().put(MODE, mode.kind().label()).put(SHARED_COUNT, mode.sharedCount());
    }

    public static ConsumeMode read(Form form) {
        for (ConsumeMode.Kind kind : ConsumeMode.Kind.values()) {
            if (kind.label().equals(form.text(MODE))) {
                return new ConsumeMode(kind, (int) form.whole(SHARED_COUNT, Integer.MIN_VALUE, Integer.MAX_VALUE, 0));
            }
        }
        throw Form.invalid(MODE, "pull or pop");
    }
}
