package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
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

    /** Returns an object with the array as its first field, without passing the array through the JSON writer again. */
    String before(String field, ObjectNode otherFields) {
        return "{\"" + field + "\":" + text + "]," + otherFields.toString().substring(1);
    }

    JsonNode toNode() {
        return JsonNodeFactory.instance.rawValueNode(new RawValue(text + "]"));
    }
}
