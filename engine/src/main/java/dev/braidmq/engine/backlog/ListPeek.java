package dev.braidmq.engine.backlog;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.ListItems;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * One page of a {@link Peek} into a list. A position is an index from its left, so it shifts as items come and go
 * there.
 */
final class ListPeek extends BacklogJob<Peek.Page> {

    private final Keys keys;
    private final Bytes key;
    private final Selector selector;
    private final Peek.Viewer viewer;
    private long index;

    @SuppressWarnings("this-escape") // The callback runs later.
    ListPeek(
            BacklogServices services,
            Rights rights,
            Address list,
            Peek.Start start,
            Selection selection,
            Peek.Viewer viewer) {
        super(services);
        this.keys = services.keyspace().open(rights);
        this.key = Bytes.of(list.name());
        this.selector = new Selector(services.blobs(), selection, this::wake);
        this.viewer = viewer;
        keys.select(list.database());
        if (start.timeMillis() != null) {
            throw Refusal.precondition("the items of a list have no times");
        }
        if (start.position() != null && !start.position().matches("\\d{1,18}")) {
            throw Refusal.precondition("'" + start.position() + "' is no position in a list");
        }
        long length = services.keyspace().listLength(rights.vhost(), list);
        this.index = start.position() != null ? Long.parseLong(start.position()) : start.atEnd() ? length : 0;
        index += Math.min(start.skipCount(), length);
    }

    @Override
    void work() throws IOException {
        keys.begin(true);
        try {
            while (look()) {
                if (slice().isOver()) {
                    postpone();
                    return;
                }
            }
        } catch (NotLoaded cold) {
            cold.load(this::wake);
        } catch (KeyspaceException e) {
            if (e.kind() == KeyspaceException.Kind.UNREADABLE) {
                throw new IOException(e.text(), e);
            }
            throw Refusal.precondition(e.text());
        } finally {
            keys.end();
        }
    }

    private boolean look() throws IOException {
        Payload item = keys.lists().find(key, index);
        if (item == null || selector.hasLookedEnough()) {
            finish(new Peek.Page(Long.toString(Math.min(index, keys.lists().size(key))), item == null, selector.looks));
            return false;
        }
        String id = Long.toString(index);
        Message message = ListItems.messageOf(item);
        if (item.parts().size() == 1) {
            // Read through the list, which reads ahead.
            message = message.withBody(
                    ByteBuffer.wrap(keys.lists().range(key, index, index + 1).get(0)));
        }
        Selector.Verdict verdict = selector.admits(id) ? selector.judge(message) : Selector.Verdict.NO_MATCH;
        if (verdict == Selector.Verdict.LOADING) {
            return false;
        }
        index++;
        selector.looked(item.sizeBytes(), slice());
        boolean goesOn = verdict == Selector.Verdict.NO_MATCH
                || viewer.view(new Delivery(message, 0, false, 0, true, null, 0), id, false, null);
        if (!goesOn) {
            finish(new Peek.Page(Long.toString(index), false, selector.looks));
        }
        return goesOn;
    }
}
