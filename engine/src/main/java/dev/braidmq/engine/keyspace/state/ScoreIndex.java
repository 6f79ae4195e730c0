package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Ranking;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The members of a small sorted set in order, in blocks small enough to shift. No block is empty. */
@Durable
final class ScoreIndex implements Ranking {
    private static final int MAX_BLOCK = 512;

    private final List<List<Scored>> blocks = new ArrayList<>(1);

    @Applies
    void add(Scored scored) {
        if (blocks.isEmpty()) {
            blocks.add(new ArrayList<>(List.of(scored)));
            return;
        }
        int at = Math.min(blocksBefore(other -> other.isBefore(scored)), blocks.size() - 1);
        List<Scored> block = blocks.get(at);
        block.add(BinarySearch.countLeading(block, other -> other.isBefore(scored)), scored);
        if (block.size() == MAX_BLOCK) {
            blocks.set(at, new ArrayList<>(block.subList(0, MAX_BLOCK / 2)));
            blocks.add(at + 1, new ArrayList<>(block.subList(MAX_BLOCK / 2, MAX_BLOCK)));
        }
    }

    /** Removes a member that is there. */
    @Applies
    void remove(Scored scored) {
        int at = blocksBefore(other -> other.isBefore(scored));
        List<Scored> block = blocks.get(at);
        block.remove(BinarySearch.countLeading(block, other -> other.isBefore(scored)));
        if (block.isEmpty()) {
            blocks.remove(at);
        } else if (at > 0 && blocks.get(at - 1).size() + block.size() < MAX_BLOCK / 2) {
            blocks.get(at - 1).addAll(blocks.remove(at));
        }
    }

    @Override
    public int countBefore(Scored scored) {
        return countLeading(other -> other.isBefore(scored));
    }

    @Override
    public int countLeading(Predicate<Scored> test) {
        int at = blocksBefore(test);
        int count = at < blocks.size() ? BinarySearch.countLeading(blocks.get(at), test) : 0;
        for (int i = 0; i < at; i++) {
            count += blocks.get(i).size();
        }
        return count;
    }

    @Override
    public void visit(int from, int to, Consumer<Scored> visitor) {
        for (int i = 0, start = 0;
                i < blocks.size() && start < to;
                start += blocks.get(i++).size()) {
            List<Scored> block = blocks.get(i);
            if (start + block.size() > from) {
                block.subList(Math.max(0, from - start), Math.min(block.size(), to - start))
                        .forEach(visitor);
            }
        }
    }

    private int blocksBefore(Predicate<Scored> test) {
        return BinarySearch.countLeading(blocks, block -> test.test(block.get(block.size() - 1)));
    }
}
