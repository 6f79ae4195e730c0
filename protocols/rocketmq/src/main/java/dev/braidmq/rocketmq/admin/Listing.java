package dev.braidmq.rocketmq.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.wire.Frame;

/** The JSON body of an answer that lists topics or groups. It is written an item at a time, as the engine comes to them. */
final class Listing {
    private final StringBuilder text;
    private int count;

    private Listing(String opening) {
        this.text = new StringBuilder(opening);
    }

    static Listing ofNames(String field) {
        return new Listing("{\"" + field + "\":[");
    }

    static Listing ofSettings(String field) {
        return new Listing("{\"" + field + "\":{");
    }

    void add(String name) {
        text.append(count++ == 0 ? "" : ",").append(TextNode.valueOf(name));
    }

    void add(String name, JsonNode settings) {
        add(name);
        text.append(':').append(settings);
    }

    Frame names() {
        return Frame.ok().body(text.append("]}").toString());
    }

    Frame settings(String countHeader, JsonNode moreFields) {
        text.append('}');
        moreFields.forEachEntry(
                (name, value) -> text.append(",\"").append(name).append("\":").append(value));
        return Frame.ok()
                .with(countHeader, count)
                .body(text.append(",\"dataVersion\":")
                        .append(Json.dataVersion())
                        .append('}')
                        .toString());
    }
}
