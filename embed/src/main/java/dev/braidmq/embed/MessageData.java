package dev.braidmq.embed;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A message that owns its bytes, and so can cross threads. Nobody may change the array. */
public final class MessageData {
    /** About what a message on its way takes besides its body and its headers' text. */
    private static final int OVERHEAD_BYTES = 512;

    private static final int HEADER_OVERHEAD_BYTES = 128;

    public final byte[] body;
    public final Map<String, String> headers;
    public final String id;
    public final String routingKey;
    public final int attempt;

    MessageData(byte[] body, Map<String, String> headers, String id, String routingKey, int attempt) {
        this.id = id;
        this.body = body;
        this.headers = Collections.unmodifiableMap(headers);
        this.routingKey = routingKey;
        this.attempt = attempt;
    }

    public static MessageData of(byte[] body) {
        return new MessageData(body, Map.of(), "", "", 0);
    }

    public MessageData withHeader(String name, String value) {
        Map<String, String> all = new LinkedHashMap<>(headers);
        all.put(Address.requireShort("header's name", name), value);
        return new MessageData(body, all, id, routingKey, attempt);
    }

    public MessageData withId(String newId) {
        return new MessageData(
                body, new LinkedHashMap<>(headers), Address.requireShort("id", newId), routingKey, attempt);
    }

    long costBytes() {
        long bytes = OVERHEAD_BYTES + (long) body.length + 2L * id.length();
        for (Map.Entry<String, String> header : headers.entrySet()) {
            bytes += HEADER_OVERHEAD_BYTES
                    + 2L * header.getKey().length()
                    + 2L * header.getValue().length();
        }
        return bytes;
    }
}
