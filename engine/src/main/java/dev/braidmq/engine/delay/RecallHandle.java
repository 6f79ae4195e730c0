package dev.braidmq.engine.delay;

import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.index.Entry;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names a timer by its time and its message, and says where it was first set. Clients keep it as text. It is only ever compared
 * with timers, so it leads nobody to an address in the log.
 */
record RecallHandle(long dueMillis, long address, int level, long offset) {
    private static final int RADIX = 36;
    private static final Pattern TEXT = Pattern.compile("([0-9a-z]{1,12})-([0-9a-z]{1,12})-([0-6])-([0-9a-z]{1,12})");

    static RecallHandle parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw Refusal.precondition("that is no recall handle; pass the one that the send returned");
        }
        return new RecallHandle(
                Long.parseLong(parts.group(1), RADIX),
                Long.parseLong(parts.group(2), RADIX),
                Integer.parseInt(parts.group(3)),
                Long.parseLong(parts.group(4), RADIX));
    }

    boolean names(Entry timer) {
        return timer.deadlineMillis() == dueMillis && timer.blob().address() == address;
    }

    @Override
    public String toString() {
        return Long.toString(dueMillis, RADIX) + "-" + Long.toString(address, RADIX) + "-" + level + "-"
                + Long.toString(offset, RADIX);
    }
}
