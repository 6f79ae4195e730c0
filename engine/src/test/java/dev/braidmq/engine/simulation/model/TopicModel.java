package dev.braidmq.engine.simulation.model;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.rig.TestMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** All that was ever sent to a topic. Retention may lag, but must never run ahead of its rule. */
public final class TopicModel extends MailboxModel {
    private record Item(TestMessage message, Moment arrival) {}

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
    boolean offer(TestMessage message, Moment now) {
        return items.add(new Item(
                message, items.isEmpty() ? now : now.storedAfter(items.get(items.size() - 1).arrival)));
    }

    public void startReader(int reader, int offset) {
        readers.put(reader, offset);
    }

    public void read(int reader, TestMessage message, long offset, Moment now) {
        int next = readers.get(reader);
        require(offset >= next && offset < items.size(), "%s should go on from offset %d", plan, next);
        require(offset == next || offset <= firstRetained(now), "%s skipped offset %d", plan, next);
        require(items.get((int) offset).message.equals(message), "%s has %s there", plan, items.get((int) offset));
        readers.put(reader, (int) offset + 1);
    }

    public void requireReadToEnd(int reader, Moment now) {
        int next = Math.max(readers.get(reader), firstRetained(now));
        require(next == items.size(), "%s should have delivered offset %d", plan, next);
    }

    @Override
    public void requireCount(long count, Moment now) {
        int retained = items.size() - firstRetained(now);
        require(count >= retained && count <= items.size(), "%s should retain %d", plan, retained);
    }

    public void requireTrimmed(long count, long endOffset, Moment now) {
        require(endOffset == items.size(), "%s should end at offset %d", plan, items.size());
        int most = items.size() - firstRetained(expiry -> expiry.isDue(now));
        require(count <= most, "%s should have been trimmed to %d", plan, most);
        requireCount(count, now);
    }

    @Override
    void restart() {
        readers.clear();
    }

    private int firstRetained(Moment now) {
        return firstRetained(expiry -> expiry.mayBeDue(now));
    }

    private int firstRetained(Predicate<Moment> hasExpired) {
        long roomBytes = plan.limit("x-max-length-bytes");

        int first = items.size();
        for (; first > 0 && !hasExpired.test(items.get(first - 1).arrival.plus(plan.maxAgeMillis())); first--) {
            roomBytes -= items.get(first - 1).message.bodyBytes();
            if (roomBytes < 0) {
                break;
            }
        }
        return first;
    }
}
