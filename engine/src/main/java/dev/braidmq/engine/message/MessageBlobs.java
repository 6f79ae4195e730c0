package dev.braidmq.engine.message;

import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.RecentText;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.Store;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How blobs hold messages. A body is written once: in its message's blob, or in parts ahead of it if it is large.
 * Every later envelope for it only links to the blobs that hold it.
 *
 * <pre>
 * part     flag 0; then bytes of the body to the end
 * message  flag 1; exchange and routing key (text); copy keys and blind keys (texts); dialect; properties (bytes);
 *          persistent (flag); priority (0 for none, 256 for 0); time to live plus 1; a count of deaths and each;
 *          then the body to the end, or, if the blob has links, nothing or the note of an undeliverable message
 * death    queue (text); reason; count; time; exchange (text); routing keys (texts); time to live plus 1; first (flag)
 * </pre>
 */
public final class MessageBlobs {
    private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0).asReadOnlyBuffer();

    /** How a priority of 0 is stored, since 0 stands for none. */
    private static final int ZERO_PRIORITY = 256;

    private final Store store;
    private final Dialects dialects;
    private final int partBytes;
    private final FieldWriter fields = new FieldWriter();
    private final RecentText exchange = new RecentText();
    private final RecentText routingKey = new RecentText();

    /** The message that is being published, and the same as it is delivered, once it has been logged. */
    private @Nullable Message lent;

    private @Nullable Message lentAndLogged;

    public MessageBlobs(Store store, Dialects dialects, int partBytes) {
        this.store = store;
        this.dialects = dialects;
        this.partBytes = partBytes;
    }
    /** Returns the size above which a body is logged and sent in parts of that size. */
    public int partBytes() {
        return partBytes;
    }

    public Dialect dialectOf(Envelope envelope) {
        return dialects.of(envelope);
    }

    /** Returns a message that knows what reads its properties. */
    public Message withOrigin(Message message) {
        return message.from(dialects.of(message.envelope()));
    }

    /** Returns a reader of whole bodies, which runs a callback when something that it lacked has arrived. */
    public BodyReader bodyReader(Runnable onLoaded) {
        return new BodyReader(this, store.fetcher(), onLoaded);
    }
    /** Returns a verifier of large bodies, which runs a callback likewise. */
    public BodyVerifier bodyVerifier(Runnable onLoaded) {
        return new BodyVerifier(this, store.blobReader(onLoaded));
    }

    public BlobRef appendPart(ByteBuffer bytes) {
        return store.appendBlob(List.of(), fields.reset().flag(false), bytes);
    }

    /** Logs bytes in as many parts as they need. Something must keep those before the task ends. */
    List<BlobRef> appendParts(ByteBuffer bytes) {
        List<BlobRef> parts = new ArrayList<>();
        for (int from = 0; from < bytes.remaining(); from += partBytes) {
            parts.add(appendPart(bytes.slice(bytes.position() + from, Math.min(partBytes, bytes.remaining() - from))));
        }
        return parts;
    }

    /** Logs a message, and returns an entry for it that has no times yet. */
    public Entry append(Message message) {
        return appendWithNote(message, NO_BYTES);
    }

    /** Logs a message whose body is in the log already, with a note that {@link #bodyOf} gives back. */
    public Entry appendWithNote(Message message, ByteBuffer note) {
        write(fields.reset().flag(true), message.envelope());
        ByteBuffer body = message.body();
        boolean linked = !message.parts().isEmpty();
        BlobRef blob = store.appendBlob(message.parts(), fields, linked || body == null ? note : body);
        if (message.equals(lent) && !linked) {
            lentAndLogged = new Message(message.envelope(), message.bodyBytes(), body, List.of(blob))
                    .from(dialects.of(message.envelope()));
        }
        return new Entry(blob, linked, message.bodyBytes(), 0, 0, 0);
    }

    /** Says that a message stays valid until the next call, so that waiting consumers need not have it read back. */
    public void lend(@Nullable Message message) {
        lent = message;
        lentAndLogged = null;
    }

    /** Returns an entry's message, to be delivered, if it is the one that is lent. */
    public @Nullable Message borrow(Entry entry) {
        Message message = lentAndLogged;
        return message != null
                        && message.parts().get(0).address() == entry.blob().address()
                ? message
                : null;
    }

    /**
     * Makes a message of a body, logging it if it is larger than a part. Something must keep it before the task ends.
     */
    Message messageOf(Envelope envelope, ByteBuffer body) {
        List<BlobRef> parts = body.remaining() > partBytes ? appendParts(body) : List.of();
        return new Message(envelope, body.remaining(), parts.isEmpty() ? body : null, parts)
                .from(dialects.of(envelope));
    }

    /** Whether the store has any damage on its list. */
    public boolean knowsOfDamage() {
        return !store.damage().isEmpty();
    }

    /** Reads a message for a consumer, who must not be given one whose body is known to be damaged. */
    public Message readToDeliver(Entry entry, SequenceReader.Item item) throws DamageException {
        Message message = read(entry, item);
        requireNoKnownDamage(message);
        return message.from(dialects.of(message.envelope()));
    }

    /** A large body is verified only as its parts are read, so this goes by what earlier attempts have found. */
    void requireNoKnownDamage(Message message) throws DamageException {
        if (message.body() == null) {
            store.damage().requireNoneOf(message.parts());
        }
    }

    public Message read(Entry entry, SequenceReader.Item item) {
        FieldReader in = item.blob().payload();
        if (!in.flag()) {
            throw new IllegalArgumentException(
                    "the blob at address " + entry.blob().address() + " is no message");
        }
        Envelope envelope = readEnvelope(in);
        if (!entry.hasLinks()) {
            return new Message(envelope, entry.bodyBytes(), in.rest(), List.of(entry.blob()));
        }
        ByteBuffer body = item.linked() == null ? null : bodyOf(item.linked());
        return new Message(envelope, entry.bodyBytes(), body, item.blob().links());
    }

    /** Returns the bytes of a body that a blob of either kind holds. */
    public ByteBuffer bodyOf(Blob blob) {
        FieldReader in = blob.payload();
        if (in.flag()) {
            readEnvelope(in);
        }
        return in.rest();
    }

    private void write(FieldWriter out, Envelope envelope) {
        out.bytes(exchange.encode(envelope.exchange())).bytes(routingKey.encode(envelope.routingKey()));
        Fields.writeTexts(out, envelope.copyKeys());
        Fields.writeTexts(out, envelope.blindKeys());
        out.number(envelope.dialect()).bytes(envelope.properties());
        out.flag(envelope.persistent())
                .number(storedPriority(envelope.priority()))
                .number(envelope.ttlMillis() + 1);
        out.number(envelope.deaths().size());
        for (Death death : envelope.deaths()) {
            write(out, death);
        }
    }

    private Envelope readEnvelope(FieldReader in) {
        return new Envelope(
                exchange.decode(in.bytes()),
                routingKey.decode(in.bytes()),
                Fields.readTexts(in),
                Fields.readTexts(in),
                in.integer(),
                in.view(),
                in.flag(),
                priorityOf(in.integer()),
                in.number() - 1,
                in.list(MessageBlobs::readDeath));
    }

    private static int storedPriority(int priority) {
        return priority == 0 ? ZERO_PRIORITY : Math.max(0, priority);
    }

    private static int priorityOf(int stored) {
        return stored == 0 ? Envelope.NO_PRIORITY : stored % ZERO_PRIORITY;
    }

    private static void write(FieldWriter out, Death death) {
        Fields.writeText(out, death.queue());
        out.number(death.reason().code).number(death.count()).number(death.timeMillis());
        Fields.writeText(out, death.exchange());
        Fields.writeTexts(out, death.routingKeys());
        out.number(death.ttlMillis() + 1).flag(death.first());
    }

    private static Death readDeath(FieldReader in) {
        return new Death(
                Fields.readText(in),
                Death.Reason.of(in.integer()),
                in.number(),
                in.number(),
                Fields.readText(in),
                Fields.readTexts(in),
                in.number() - 1,
                in.flag());
    }
}
