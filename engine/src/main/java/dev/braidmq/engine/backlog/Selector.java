package dev.braidmq.engine.backlog;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.undeliverable.UndeliverableNote;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tries messages against a {@link Selection}, and keeps count of the work. */
final class Selector {

    private static final int MAX_SEARCHED_BYTES = 1 << 20;

    /** How many messages or bytes one request goes through before it answers with what it has. */
    private static final long MAX_LOOKS = 200_000;

    private static final long MAX_LOOKED_BYTES = 256 << 20;

    /** A slice goes through about 1 MiB of bodies. */
    private static final int BYTES_PER_STEP = (1 << 20) / Slice.MAX_LOOKS;

    enum Verdict {
        MATCH,
        NO_MATCH,
        LOADING
    }

    final BodyReader bodies;

    long looks;

    private final MessageBlobs blobs;
    private final Selection selection;
    private final byte[] text;

    /**
     * For each length of a partial match, that of the longest one that it ends with: Knuth, Morris and Pratt's table.
     */
    private final int[] fallbacks;

    private long lookedBytes;

    Selector(MessageBlobs blobs, Selection selection, Runnable onLoaded) {
        this.blobs = blobs;
        this.selection = selection;
        this.bodies = blobs.bodyReader(onLoaded);
        this.text = Text.encode(selection.text() == null ? "" : selection.text());
        this.fallbacks = new int[text.length + 1];
        for (int length = 2; length <= text.length; length++) {
            fallbacks[length] = advance(fallbacks[length - 1], text[length - 1]);
        }
    }

    /** Whether a message may match, as far as its id tells. */
    boolean admits(String id) {
        return selection.ids().isEmpty() || selection.ids().contains(id);
    }

    /** Judges a message that may still be loading. An undeliverable one is only for those who may read its source. */
    Verdict judge(@Nullable Message message, @Nullable UndeliverableNote note, Rights rights) throws IOException {
        if (message == null) {
            return Verdict.LOADING;
        }
        return note == null || rights.may(Right.READ, note.source().name()) ? judge(message) : Verdict.NO_MATCH;
    }

    Verdict judge(Message message) throws IOException {
        Dialect dialect = blobs.dialectOf(message.envelope());
        if (!hasKey(dialect, message.envelope()) || !hasHeaders(dialect, message.envelope())) {
            return Verdict.NO_MATCH;
        }
        if (text.length == 0) {
            return Verdict.MATCH;
        }
        ByteBuffer body = bodies.plainHead(message, MAX_SEARCHED_BYTES);
        if (body == null) {
            return Verdict.LOADING;
        }
        lookedBytes += Math.max(0, body.remaining() - message.bodyBytes());
        int matched = 0;
        for (int at = body.position(); at < body.limit() && matched < text.length; at++) {
            matched = advance(matched, body.get(at));
        }
        return matched == text.length ? Verdict.MATCH : Verdict.NO_MATCH;
    }

    void looked(int bodyBytes, Slice slice) {
        int searchedBytes = Math.min(bodyBytes, MAX_SEARCHED_BYTES);
        looks++;
        lookedBytes += searchedBytes;
        slice.spend(Math.max(Slice.DECISION, searchedBytes / BYTES_PER_STEP));
    }

    boolean hasLookedEnough() {
        return looks >= MAX_LOOKS || lookedBytes >= MAX_LOOKED_BYTES;
    }

    private int advance(int matched, byte next) {
        int length = matched;
        while (length > 0 && text[length] != next) {
            length = fallbacks[length];
        }
        return text[length] == next ? length + 1 : 0;
    }

    private boolean hasKey(Dialect dialect, Envelope envelope) {
        String key = selection.key();
        return key == null
                || key.equals(envelope.routingKey())
                || new Value.Chars(key).equals(dialect.property(envelope, Dialect.MESSAGE_ID))
                || dialect.keys(envelope).contains(key);
    }

    private boolean hasHeaders(Dialect dialect, Envelope envelope) {
        Map<String, Value> headers = selection.headers().isEmpty() ? Map.of() : dialect.headers(envelope);
        return selection.headers().entrySet().stream().allMatch(wanted -> {
            Value value = headers.get(wanted.getKey());
            return value != null
                    && (wanted.getValue().isEmpty() || wanted.getValue().equals(value.show()));
        });
    }
}
