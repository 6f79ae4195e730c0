package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.KeyValue;
import dev.braidmq.engine.keyspace.state.StringValue;
import org.jspecify.annotations.Nullable;

/** Operations on strings. */
public final class Strings {
    /** A larger value is kept by its address. It holds for the values of hashes too. */
    static final int MAX_INLINE_BYTES = 4096;

    private final KeyAccess keys;

    Strings(KeyAccess keys) {
        this.keys = keys;
    }

    public byte @Nullable [] get(Bytes key) {
        StringValue string = keys.toRead(key, StringValue.class);
        return string == null ? null : keys.reader.value(string.value());
    }

    public int length(Bytes key) {
        StringValue string = keys.toRead(key, StringValue.class);
        return string == null ? 0 : string.value().sizeBytes();
    }

    /** Opens a string, which need not be there, to be read or changed in places. */
    public StringDraft draft(Bytes key) {
        return new StringDraft(keys, key);
    }

    /** Sets a key, whatever it held. */
    public void set(Bytes key, byte[] value, boolean keepsExpiry) {
        KeyValue old = keys.toGrow(key, KeyValue.class);
        long expiresMillis = old == null ? 0 : old.expiresMillis();
        keys.edit(key, new KeyEdits.StringSet(keys.store(value, MAX_INLINE_BYTES)));
        if (expiresMillis != 0 && keepsExpiry != old instanceof StringValue) {
            keys.edit(key, new KeyEdits.Expires(keepsExpiry ? expiresMillis : 0));
        }
        if (old == null) {
            keys.events.emitNew(key);
        }
    }
}
