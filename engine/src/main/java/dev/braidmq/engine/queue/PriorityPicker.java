package dev.braidmq.engine.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the oldest message of the highest priority. */
public final class PriorityPicker implements MessagePicker {
    private final Queue queue;

    public PriorityPicker(Queue queue) {
        this.queue = queue;
    }

    @Override
    public @Nullable Cursor next() {
        List<Cursor> cursors = queue.cursors();
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).readyCount() > 0) {
                return cursors.get(i);
            }
        }
        return null;
    }
}
