package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.Inspection;
import dev.braidmq.store.log.Blob;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Takes out of a stopped broker's keys whatever cannot be read, and says what that was. */
public final class KeySalvage {
    private final Inspection.SoundBlobs blobs;

    private KeySalvage(Inspection.SoundBlobs blobs) {
        this.blobs = blobs;
    }

    @Applies
    public static void run(Keyspace keyspace, Inspection.SoundBlobs blobs, Consumer<String> report) throws IOException {
        KeySalvage salvage = new KeySalvage(blobs);
        for (Database database : keyspace.databases()) {
            for (ScanTable.Slot<KeyValue> slot : database.keys.all()) {
                KeyValue value = slot.value();
                long lost = salvage.dropUnsound(value);
                if (lost > 0) {
                    report.accept(lost + (lost == 1 ? " value" : " values") + " of "
                            + value.type().label() + " '" + slot.name() + "' in database " + database.number
                            + " of vhost '" + database.vhost + "'");
                }
                if ((value instanceof StringValue && lost > 0) || isEmpty(value)) {
                    database.remove(slot.name());
                }
            }
        }
    }

    private static boolean isEmpty(KeyValue value) {
        return (value instanceof ListValue list && list.size() == 0)
                || (value instanceof Members<?> members && members.table.size() == 0);
    }

    @Applies
    private long dropUnsound(KeyValue value) throws IOException {
        long lost = 0;
        if (value instanceof StringValue string) {
            lost = areSound(string.value().parts()) ? 0 : 1;
        } else if (value instanceof Members.OfHash hash) {
            for (ScanTable.Slot<Payload> field : hash.table.all()) {
                if (!areSound(field.value().parts())) {
                    hash.remove(field.name());
                    lost++;
                }
            }
        } else if (value instanceof ChunkedList list) {
            lost = list.size();
            for (long end = list.size(); end > 0; ) {
                Chunk chunk = list.chunks.get(list.chunkAt(end - 1));
                long start = list.indexOf(chunk);
                dropUnsound(list, chunk, start, (int) (end - start));
                end = start;
            }
            lost -= list.size();
        }
        return lost;
    }

    /** Looks at a chunk's first items. A stored one that links to anything unsound is replaced by its sound items. */
    @Applies
    private void dropUnsound(ChunkedList list, Chunk chunk, long start, int count) throws IOException {
        List<Item> items = chunk.resident;
        if (chunk.stored != null) {
            Blob blob = blobs.read(chunk.stored.blob());
            if (blob != null && areSound(blob.links())) {
                return;
            }
            items = blob == null ? List.of() : Item.readAll(blob).subList(chunk.stored.from(), chunk.stored.to());
        }
        List<Item> sound = new ArrayList<>();
        for (Item item : items.subList(0, Math.min(count, items.size()))) {
            if (areSound(item.value().parts())) {
                sound.add(item);
            }
        }
        list.remove(start, count);
        if (!sound.isEmpty()) {
            list.insert(start, sound);
        }
    }

    private boolean areSound(List<BlobRef> refs) throws IOException {
        for (BlobRef ref : refs) {
            if (blobs.read(ref) == null) {
                return false;
            }
        }
        return true;
    }
}
