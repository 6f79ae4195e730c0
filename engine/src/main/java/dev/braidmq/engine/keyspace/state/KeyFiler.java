package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.JobRole;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.pages.DatabasePages;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.log.Held;
import dev.braidmq.store.paged.PagedMap;
import java.util.ArrayList;
import java.util.List;

/** Reads a key from the paged map, and writes it back. {@link DatabasePages} has the layout. */
@Durable
final class KeyFiler {
    /** The start of a value's entry, which a scan reads without the rest. */
    record Head(Bytes name, long expiresMillis) {
        static Head read(FieldReader in) {
            return new Head(Bytes.read(in), in.number());
        }
    }

    private static final int HAS_EXTENT = 1;
    private static final int IS_LOST = 2;
    private static final List<Mark> MARKS = List.of(Mark.values());

    private final KeyPages pages;

    KeyFiler(KeyPages pages) {
        this.pages = pages;
    }

    CachedKey read(Database database, Bytes name) {
        CachedKey key = new CachedKey(database, name);
        byte[] named = pages.map().get(database.pages.names().key(name));
        if (named != null) {
            key.filedSerial = KeyPages.reader(named).number();
            key.serial = key.filedSerial;
            key.isNameFiled = true;
            byte[] entry = pages.map().get(database.pages.values().key(key.serial));
            key.value = entry == null ? null : decode(KeyPages.reader(entry));
            key.filedExpiresMillis = key.expiresMillis();
            key.filedMarks = Mark.bitsOf(key.value);
        }
        return key;
    }

    KeyValue decode(FieldReader in) {
        Head head = Head.read(in);
        KeyValue value = KeyValue.of(KeyType.ofCode(in.integer()), pages);
        value.expiresMillis = head.expiresMillis;
        value.role = JobRole.of(value.type(), head.name);
        int flags = in.integer();
        value.extent = (flags & HAS_EXTENT) != 0 ? Extent.read(in) : null;
        value.charge(CachedKey.costOf(head.name, head.expiresMillis));
        value.readFrom(in);
        value.lost = (flags & IS_LOST) != 0 ? Lost.read(in) : null;
        return value;
    }

    /** Makes the map true of a key. It notes each step, so that it can go on later from one that a damaged page has stopped. */
    void file(CachedKey key) {
        PagedMap map = pages.map();
        DatabasePages ranges = key.database.pages;
        KeyValue value = key.value;
        if (key.filedSerial != 0 && (value == null || key.filedSerial != key.serial)) {
            fileIndexes(key, 0, 0);
            if (key.isNameFiled) {
                map.remove(ranges.names().key(key.name));
                key.isNameFiled = false;
            }
            map.remove(ranges.values().key(key.filedSerial));
            key.filedSerial = 0;
        }
        if (value != null) {
            encode(key.name, value, pages.writer());
            map.put(ranges.values().key(key.serial), pages.written(), heldBy(value));
            key.filedSerial = key.serial;
            if (!key.isNameFiled) {
                pages.writer().number(key.serial);
                map.put(ranges.names().key(key.name), pages.written());
                key.isNameFiled = true;
            }
            fileIndexes(key, value.expiresMillis, Mark.bitsOf(value));
        }
    }

    /** Returns all that is known of a key that cannot be filed. */
    CheckpointEdits.Unfiled imageOf(CachedKey key) {
        FieldWriter out =
                pages.writer().number(key.serial).number(key.filedSerial).flag(key.isNameFiled);
        out.number(key.filedExpiresMillis).number(key.filedMarks).flag(key.value != null);
        if (key.value != null) {
            encode(key.name, key.value, out);
        }
        return new CheckpointEdits.Unfiled(pages.written(), key.value == null ? List.of() : heldBy(key.value));
    }

    CachedKey fromImage(Database database, Bytes name, byte[] image) {
        FieldReader in = KeyPages.reader(image);
        CachedKey key = new CachedKey(database, name);
        key.serial = in.number();
        key.filedSerial = in.number();
        key.isNameFiled = in.flag();
        key.filedExpiresMillis = in.number();
        key.filedMarks = in.integer();
        key.value = in.flag() ? decode(in) : null;
        return key;
    }

    private void fileIndexes(CachedKey key, long expiresMillis, int marks) {
        PagedMap map = pages.map();
        DatabasePages ranges = key.database.pages;
        if (key.filedExpiresMillis != expiresMillis && key.filedExpiresMillis != 0) {
            map.remove(ranges.expiryKey(key.filedExpiresMillis, key.filedSerial));
            key.filedExpiresMillis = 0;
        }
        if (key.filedExpiresMillis != expiresMillis) {
            map.put(ranges.expiryKey(expiresMillis, key.filedSerial), key.name.array());
            key.filedExpiresMillis = expiresMillis;
        }
        for (int i = 0; key.filedMarks != marks; i++) {
            int bit = MARKS.get(i).bit;
            if (((key.filedMarks ^ marks) & bit) != 0) {
                byte[] entry = ranges.marks().then(bit).key(key.filedSerial);
                if ((marks & bit) != 0) {
                    map.put(entry, key.name.array());
                } else {
                    map.remove(entry);
                }
                key.filedMarks ^= bit;
            }
        }
    }

    private static void encode(Bytes name, KeyValue value, FieldWriter out) {
        out.bytes(name.array()).number(value.expiresMillis).number(value.type().code());
        out.number((value.extent != null ? HAS_EXTENT : 0) | (value.lost != null ? IS_LOST : 0));
        if (value.extent != null) {
            value.extent.writeTo(out);
        }
        value.writeTo(out);
        if (value.lost != null) {
            value.lost.writeTo(out);
        }
    }

    private static List<Held> heldBy(KeyValue value) {
        if (value.loggedBytes() == 0) {
            return List.of();
        }
        List<Held> held = new ArrayList<>();
        value.forEachHeld(held::add);
        return held;
    }
}
