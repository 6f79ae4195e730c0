package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.state.KeyEdits;
import dev.braidmq.engine.keyspace.state.StringValue;
import dev.braidmq.store.log.BlobRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A string that one command reads and changes in places. Only the parts that it touches are read, and only those that it
 * changes are logged again. They are then cut into smaller ones, so that the next change there costs less.
 */
public final class StringDraft {
    private static final int MIN_PIECE_BYTES = 1 << 10;

    /** About what a record takes to name one part. */
    private static final int REFERENCE_BYTES = 8;

    private final KeyAccess keys;
    private final Bytes key;
    private final boolean exists;
    private final Payload saved;

    /** Where each part starts, and then where the saved string ends. One that is in memory counts as a single part. */
    private final int[] starts;

    private final byte[] @Nullable [] loaded;
    private final BitSet changed = new BitSet();
    private int length;

    StringDraft(KeyAccess keys, Bytes key) {
        StringValue string = keys.toRead(key, StringValue.class);
        this.keys = keys;
        this.key = key;
        this.exists = string != null;
        this.saved = string == null ? Payload.EMPTY : string.value();
        this.length = saved.sizeBytes();
        this.starts = startsOf(saved);
        this.loaded = new byte[starts.length - 1][];
    }

    public boolean exists() {
        return exists;
    }

    public int length() {
        return length;
    }

    /** Returns a range that lies within the string as it was before any change. Nobody may change the array. */
    public byte[] readSaved(int from, int to) {
        if (from >= to) {
            return new byte[0];
        }
        int first = partAt(from);
        byte[] parts = read(first, partAt(to - 1) + 1);
        return parts.length == to - from ? parts : Arrays.copyOfRange(parts, from - starts[first], to - starts[first]);
    }

    /** Returns a byte without its sign, or 0 beyond the end. */
    public int byteAt(int offset) {
        if (offset >= length) {
            return 0;
        }
        int part = partAt(offset);
        return load(part)[offset - starts[part]] & 0xff;
    }

    /** Adds zeros up to a length, and returns whether it was shorter. */
    public boolean growTo(int newLength) {
        if (newLength <= length) {
            return false;
        }
        int last = loaded.length - 1;
        loaded[last] = Arrays.copyOf(load(last), newLength - starts[last]);
        changed.set(last);
        length = newLength;
        return true;
    }

    /** Overwrites a range, which may lie beyond the end. */
    public void write(int offset, byte[] bytes) {
        growTo(offset + bytes.length);
        for (int done = 0; done < bytes.length; ) {
            int part = partAt(offset + done);
            int at = offset + done - starts[part];
            int partBytes = starts[part + 1] - starts[part];
            if (loaded[part] == null && at == 0 && bytes.length - done >= partBytes) {
                loaded[part] = new byte[partBytes];
            }
            byte[] target = load(part);
            int count = Math.min(target.length - at, bytes.length - done);
            System.arraycopy(bytes, done, target, at, count);
            changed.set(part);
            done += count;
        }
    }

    /** Returns how many bytes saving would log. */
    public long changedBytes() {
        return changed.stream().mapToLong(part -> load(part).length).sum();
    }

    /** Makes it the key's value, with the expiry that the key had. The draft is of no use afterwards. */
    public void save() {
        // The size at which a piece costs as much to log as the list of them all.
        int balancedBytes = Integer.highestOneBit((int) Math.sqrt((double) REFERENCE_BYTES * length));
        int pieceBytes = Math.min(keys.manager.limits.partBytes(), Math.max(MIN_PIECE_BYTES, balancedBytes));
        if (loaded.length == 1 && length <= pieceBytes) {
            new Strings(keys).set(key, load(0), true);
            return;
        }
        keys.toGrow(key, StringValue.class);
        List<BlobRef> parts = new ArrayList<>(loaded.length);
        for (int part = 0; part < loaded.length; part++) {
            if (!changed.get(part) && !saved.parts().isEmpty()) {
                parts.add(saved.parts().get(part));
                continue;
            }
            byte[] bytes = load(part);
            for (int from = 0; from < bytes.length; from += pieceBytes) {
                parts.add(keys.manager.appendPart(
                        ByteBuffer.wrap(bytes, from, Math.min(pieceBytes, bytes.length - from))));
            }
        }
        keys.edit(key, new KeyEdits.StringSet(Payload.logged(parts, length, null)));
        if (!exists) {
            keys.events.emitNew(key);
        }
    }

    /** Every part has a header of the same size, which is therefore their excess over the value, shared out. */
    private static int[] startsOf(Payload value) {
        List<BlobRef> parts = value.parts();
        if (parts.isEmpty()) {
            return new int[] {0, value.sizeBytes()};
        }
        int headerBytes = (parts.stream().mapToInt(BlobRef::sizeBytes).sum() - value.sizeBytes()) / parts.size();
        int[] starts = new int[parts.size() + 1];
        for (int i = 0; i < parts.size(); i++) {
            starts[i + 1] = starts[i] + parts.get(i).sizeBytes() - headerBytes;
        }
        return starts;
    }

    /** What has been added at the end belongs to the last part. */
    private int partAt(int offset) {
        int found = Arrays.binarySearch(starts, 0, loaded.length, offset);
        return found >= 0 ? found : -found - 2;
    }

    private byte[] load(int part) {
        byte[] bytes = loaded[part];
        if (bytes == null) {
            bytes = saved.parts().isEmpty() ? read(0, 1).clone() : read(part, part + 1);
            loaded[part] = bytes;
        }
        return bytes;
    }

    private byte[] read(int fromPart, int toPart) {
        return keys.reader.value(
                toPart - fromPart == loaded.length
                        ? saved
                        : Payload.logged(
                                saved.parts().subList(fromPart, toPart), starts[toPart] - starts[fromPart], null));
    }
}
