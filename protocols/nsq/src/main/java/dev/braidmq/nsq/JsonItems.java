package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.util.RawValue;

/** A JSON array that is written as its items come, so that a long one is never written all at once. */
final class JsonItems {
    private final StringBuilder text = new StringBuilder("[");

    void add(JsonNode item) {
        text.append(isEmpty() ? "" : ",").append(item);
    }

    boolean isEmpty() {
        return text.length() == 1;
    }

    JsonNode toNode() {
        return JsonNodeFactory.instance.rawValueNode(new RawValue(text + "]"));
    }
}
