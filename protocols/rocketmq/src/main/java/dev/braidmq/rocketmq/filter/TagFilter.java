package dev.braidmq.rocketmq.filter;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code paid || shipped}, or {@code *} for every message. As in RocketMQ, a star within a list is only a tag. */
final class TagFilter implements Filter {
    private final boolean takesAll;
    // Sorted arrays, since tags that were chosen for their hashes would slow a hash table down.
    private final String[] tags;
    private final int[] hashes;

    private TagFilter(boolean takesAll, String... tags) {
        this.takesAll = takesAll;
        this.tags = tags;
        this.hashes = Arrays.stream(tags).mapToInt(String::hashCode).sorted().toArray();
    }

    static TagFilter parse(String text) {
        if (text.isEmpty() || text.equals("*")) {
            return new TagFilter(true);
        }
        return new TagFilter(
                false,
                Arrays.stream(text.split("\\|\\|", -1))
                        .map(String::trim)
                        .filter(tag -> !tag.isEmpty())
                        .sorted()
                        .distinct()
                        .toArray(String[]::new));
    }

    @Override
    public boolean matches(Function<String, @Nullable String> property) {
        if (takesAll) {
            return true;
        }
        String tag = property.apply("TAGS");
        return tag != null && Arrays.binarySearch(tags, tag) >= 0;
    }

    @Override
    public boolean takesAll() {
        return takesAll;
    }

    @Override
    public List<String> tags() {
        return List.of(tags);
    }

    @Override
    public boolean mayMatchTagHash(int javaHashOfTag) {
        return takesAll || Arrays.binarySearch(hashes, javaHashOfTag) >= 0;
    }

    @Override
    public int cost() {
        return 1;
    }
}
