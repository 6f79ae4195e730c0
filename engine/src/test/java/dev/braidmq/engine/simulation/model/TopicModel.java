package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.rig.TestMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All that was ever sent to a topic. Retention may lag, but must never run ahead of its rule. */
public final class TopicModel extends MailboxModel {
    private record Item(TestMessage message, long timeMillis) {}

    private final List<Item> items = new ArrayList<>();

    /** The offset that each reader is at, by its number. */
    private final Map<Integer, Integer> readers = new HashMap<>();

    public TopicModel(Plan plan) {
        super(plan);
    }

    public int endOffset() {
        return items.size();
    }

    @Override
    boolean offer(TestMessage message, long nowMillis) {
        return items.add(new Item(message, nowMillis));
    }

    public void startReader(int reader, int offset) {
        readers.put(reader, offset);
    }

    public void read(int reader, TestMessage message, long offset, long nowMillis) {
        int next = readers.get(reader);
        require(offset >= next && offset < items.size(), "%s should go on from offset %d", plan, next);
        require(offset == next || offset <= firstRetained(nowMillis), "%s skipped offset %d", plan, next);
        require(items.get((int) offset).message.equals(message), "%s has %s there", plan, items.get((int) offset));
        readers.put(reader, (int) offset + 1);
    }

    public void requireReadToEnd(int reader, long nowMillis) {
        int next = Math.max(readers.get(reader), firstRetained(nowMillis));
        require(next == items.size(), "%s should have delivered offset %d", plan, next);
    }

    @Override
    public void requireCount(long count, long nowMillis) {
        int retained = items.size() - firstRetained(nowMillis);
        require(count >= retained && count <= items.size(), "%s should retain %d", plan, retained);
    }

    public void requireTrimmed(long count, long endOffset, long nowMillis) {
        require(endOffset == items.size(), "%s should end at offset %d", plan, items.size());
        int retained = items.size() - firstRetained(nowMillis);
        require(count == retained, "%s should have been trimmed to %d", plan, retained);
    }

    @Override
    void restart() {
        readers.clear();
    }

    private int firstRetained(long nowMillis) {
        long roomBytes = plan.limit("x-max-length-bytes");
        long cutoffMillis = nowMillis - plan.maxAgeMillis();
        int first = items.size();
        for (; first > 0 && items.get(first - 1).timeMillis > cutoffMillis; first--) {
            roomBytes -= items.get(first - 1).message.bodyBytes();
            if (roomBytes < 0) {
                break;
            }
        }
        return first;
    }
}
