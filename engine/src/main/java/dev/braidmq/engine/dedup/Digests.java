package dev.braidmq.engine.dedup;

import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.settings.KeySelector;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out the digests of messages' keys. */
final class Digests {
    private static final Logger LOG = LoggerFactory.getLogger(Digests.class);
    private static final String PLUGIN_HEADER = "x-deduplication-header";
    private static final String DEATH_HEADER = "x-death";

    private final MessageBlobs blobs;
    private final BodyReader bodies;

    /** Made when it is first needed, since loading it would slow every start. */
    private @Nullable MessageDigest sha256;

    Digests(MessageBlobs blobs) {
        this.blobs = blobs;
        this.bodies = blobs.bodyReader(() -> {});
    }

    /**
     * Returns the digest for a window, or null if the message has no key. It covers the selector, so that a change of that
     * confuses no keys. It covers any deaths that a client passes on, since a dead letter that is published again is no repeat
     * of the message that died.
     */
    @Nullable
    Digest inWindow(Message message, KeySelector by) {
        byte[] key;
        try {
            key = by.keyOf(message, bodies);
        } catch (IOException reported) {
            LOG.debug("A message whose body cannot be read is taken to have no key", reported);
            return null;
        }
        if (key == null) {
            return null;
        }
        Value deaths = headerOf(message.envelope(), DEATH_HEADER);
        add(Text.encode(by.toString()));
        add(key);
        if (deaths != null) {
            add(Text.encode(deaths.show()));
        }
        return finish();
    }

    /** Returns the digest of the plugin's header, or null if there is none. As in the plugin, 5 and "5" differ. */
    @Nullable
    Digest ofPluginHeader(Envelope envelope) {
        Value value = headerOf(envelope, PLUGIN_HEADER);
        if (value == null) {
            return null;
        }
        sha256().update((byte) (value instanceof Value.Chars ? 1 : 0));
        add(Text.encode(value.show()));
        return finish();
    }

    private @Nullable Value headerOf(Envelope envelope, String name) {
        return blobs.dialectOf(envelope).header(envelope, name);
    }

    /** Adds a part and then its length, so that parts cannot run together. */
    private void add(byte[] part) {
        MessageDigest sha = sha256();
        sha.update(part);
        sha.update(ByteBuffer.allocate(Integer.BYTES).putInt(part.length).array());
    }

    private Digest finish() {
        ByteBuffer bytes = ByteBuffer.wrap(sha256().digest());
        return new Digest(bytes.getLong(), bytes.getLong());
    }

    private MessageDigest sha256() {
        if (sha256 == null) {
            try {
                sha256 = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException("every JDK has SHA-256", e);
            }
        }
        return sha256;
    }
}
