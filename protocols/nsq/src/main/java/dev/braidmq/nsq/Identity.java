package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;

/**
 * What a client says of itself in IDENTIFY, with nsqd's defaults for the rest.
 *
 * @param heartbeatMillis -1 for none
 * @param sampleRate the percentage of messages to deliver, or 0 for all
 * @param bufferBytes only reported back: output is flushed at each turn, so nothing waits for a buffer to fill
 */
record Identity(
        String clientId,
        String hostname,
        String userAgent,
        boolean negotiates,
        int heartbeatMillis,
        int messageTimeoutMillis,
        int bufferBytes,
        int bufferMillis,
        int sampleRate,
        boolean tls,
        boolean snappy,
        boolean deflate,
        int deflateLevel) {

    static final int MAX_HEARTBEAT_MILLIS = 60_000;
    static final int MAX_BUFFER_BYTES = 65_536;
    static final int MAX_BUFFER_MILLIS = 30_000;
    static final int MAX_DEFLATE_LEVEL = 6;
    static final Identity DEFAULT = of(Json.object(), false);

    private static final int MAX_TEXT_LENGTH = 255;
    private static final int OFF = -1;

    /** Reads an IDENTIFY body. The flags of the result are what is granted. */
    static Identity parse(byte[] body, boolean tlsIsOffered) {
        JsonNode fields;
        try {
            fields = Json.read(body);
        } catch (IOException notJson) {
            throw badJson();
        }
        if (!fields.isObject()) {
            throw badJson();
        }
        return of(fields, tlsIsOffered);
    }

    private static Identity of(JsonNode fields, boolean tlsIsOffered) {
        boolean negotiates = flag(fields, "feature_negotiation");
        int level = number(fields, "deflate_level", Integer.MIN_VALUE, Integer.MAX_VALUE, MAX_DEFLATE_LEVEL, false);
        Identity identity = new Identity(
                text(fields, "client_id"),
                text(fields, "hostname"),
                text(fields, "user_agent"),
                negotiates,
                number(fields, "heartbeat_interval", 1000, MAX_HEARTBEAT_MILLIS, 30_000, true),
                number(fields, "msg_timeout", 1000, NsqOptions.MAX_MESSAGE_TIMEOUT_MILLIS, 60_000, false),
                number(fields, "output_buffer_size", 64, MAX_BUFFER_BYTES, 16_384, true),
                number(fields, "output_buffer_timeout", 25, MAX_BUFFER_MILLIS, 250, true),
                number(fields, "sample_rate", 0, 99, 0, false),
                flag(fields, "tls_v1") && negotiates && tlsIsOffered,
                flag(fields, "snappy") && negotiates,
                flag(fields, "deflate") && negotiates,
                level < 0 ? MAX_DEFLATE_LEVEL : Math.min(level, MAX_DEFLATE_LEVEL));
        if (identity.snappy && identity.deflate) {
            throw new NsqException("E_IDENTIFY_FAILED", "cannot enable both deflate and snappy compression");
        }
        return identity;
    }

    String answer(boolean authRequired) {
        return Json.object()
                .put("max_rdy_count", NsqOptions.MAX_READY)
                .put("version", NsqOptions.VERSION)
                .put("max_msg_timeout", NsqOptions.MAX_MESSAGE_TIMEOUT_MILLIS)
                .put("msg_timeout", messageTimeoutMillis)
                .put("tls_v1", tls)
                .put("deflate", deflate)
                .put("deflate_level", deflateLevel)
                .put("max_deflate_level", MAX_DEFLATE_LEVEL)
                .put("snappy", snappy)
                .put("sample_rate", sampleRate)
                .put("auth_required", authRequired)
                .put("output_buffer_size", bufferBytes == OFF ? 1 : bufferBytes)
                .put("output_buffer_timeout", Math.max(0, bufferMillis))
                .toString();
    }

    private static boolean isUnset(JsonNode value) {
        return value.isMissingNode() || value.isNull();
    }

    private static boolean flag(JsonNode fields, String name) {
        JsonNode value = fields.path(name);
        if (!isUnset(value) && !value.isBoolean()) {
            throw badJson();
        }
        return value.booleanValue();
    }

    private static String text(JsonNode fields, String name) {
        JsonNode value = fields.path(name);
        if (!isUnset(value) && !value.isTextual()) {
            throw badJson();
        }
        String text = isUnset(value) ? "" : value.textValue();
        return text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH));
    }

    private static int number(JsonNode fields, String name, int min, int max, int otherwise, boolean canBeOff) {
        JsonNode value = fields.path(name);
        if (!isUnset(value) && !(value.isIntegralNumber() && value.canConvertToInt())) {
            throw badJson();
        }
        int number = value.intValue();
        if (number != 0 && (number < min || number > max) && !(canBeOff && number == OFF)) {
            throw new NsqException(NsqException.BAD_BODY, "IDENTIFY " + name + " (" + number + ") is invalid");
        }
        return number == 0 ? otherwise : number;
    }

    private static NsqException badJson() {
        return new NsqException(NsqException.BAD_BODY, "IDENTIFY failed to decode JSON body");
    }
}
