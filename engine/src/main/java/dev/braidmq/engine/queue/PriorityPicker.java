package dev.braidmq.engine.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the oldest message of the highest priority. */
public final class PriorityPicker implements MessagePicker {
    private final List<Cursor> cursors;

    public PriorityPicker(Queue queue) {
        this.cursors = queue.cursors();
    }

    @Override
    public @Nullable Cursor next() {
        for (int i = 0; i < cursors.size(); i++) {
            if (cursors.get(i).readyCount() > 0) {
                return cursors.get(i);
            }
        }
        return null;
    }
}
